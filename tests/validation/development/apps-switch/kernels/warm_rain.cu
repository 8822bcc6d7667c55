// A weather model's Kessler microphysics. A thread goes down one column: rain falls, cloud turns to rain, and water
// condenses or evaporates. Fields are [level][column] from the top, and the new ones follow one another in `out`.
using Real = REAL;

extern "C" __global__ void warm_rain(const Real* __restrict__ temperatures, const Real* __restrict__ vapours,
                                     const Real* __restrict__ clouds, const Real* __restrict__ rains,
                                     const Real* __restrict__ pressures, Real* __restrict__ out,
                                     Real* __restrict__ precipitation, int columns, int levels, Real dt, Real dz) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  size_t cells = size_t(columns) * levels;
  Real inflow = 0;
  for (int level = 0; level < levels; ++level) {
    size_t at = size_t(level) * columns + column;
    Real t = temperatures[at], vapour = vapours[at], cloud = fmax(clouds[at], Real(0)), rain = fmax(rains[at], Real(0));
    Real pressure = pressures[level], density = pressure / (287 * t), outflow = 0;
    if (rain > Real(1e-8)) {
      Real speed = Real(36.34) * pow(Real(0.001) * density * rain, Real(0.1364)) * sqrt(Real(1.2) / density);
      outflow = density * rain * fmin(speed, dz / dt);
    }
    rain = fmax(rain + dt * (inflow - outflow) / (density * dz), Real(0));
    inflow = outflow;
    if (cloud > 0) {
      Real converted =
          dt * (Real(0.001) * fmax(cloud - Real(0.001), Real(0)) + Real(2.2) * cloud * pow(rain, Real(0.875)));
      converted = fmin(converted, cloud);
      cloud -= converted;
      rain += converted;
    }
    Real saturation = 380 / pressure * exp(Real(17.27) * (t - 273) / (t - 36));
    Real condensed = fmax((vapour - saturation) / (1 + saturation * Real(1.02e7) / ((t - 36) * (t - 36))), -cloud);
    Real evaporated = 0;
    if (vapour < saturation && rain > Real(1e-8)) {
      Real content = Real(0.001) * density * rain;
      Real ventilation = (Real(1.6) + Real(124.9) * pow(content, Real(0.2046))) * pow(content, Real(0.525));
      Real resistance = Real(0.001) * density * (Real(5.4e5) + Real(2.55e8) / (pressure * saturation));
      evaporated = fmin(rain, dt * (1 - vapour / saturation) * ventilation / resistance);
    }
    out[at] = t + 2490 * (condensed - evaporated);
    out[cells + at] = vapour - condensed + evaporated;
    out[2 * cells + at] = cloud + condensed;
    out[3 * cells + at] = rain - evaporated;
  }
  precipitation[column] = inflow * dt;
}
