// Integrates a stiff neuron model per thread with Runge-Kutta steps in double precision.
__device__ double2 slope(double2 s, double drive) {
  double open = 1 / (1 + exp(-4 * s.x));
  return {s.x - s.x * s.x * s.x / 3 - s.y + drive * open, 0.08 * (s.x + 0.7 - 0.8 * s.y)};
}
extern "C" __global__ void reaction(const double* drives, double2* states, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double2 s = {-1, 1};
  const double drive = drives[i], h = 0.01;
  for (int step = 0; step < steps; ++step) {
    double2 k = slope(s, drive);
    k = slope({s.x + h / 2 * k.x, s.y + h / 2 * k.y}, drive);
    s.x += h * k.x, s.y += h * k.y;
  }
  states[i] = s;
}
