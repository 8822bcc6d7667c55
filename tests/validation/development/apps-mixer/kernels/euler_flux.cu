// Sums Rusanov fluxes of the Euler equations over the faces of each tetrahedron of an unstructured mesh.
// A cell holds density, velocity and pressure. A neighbour is stored as its distance in the cyclic numbering.
struct Side {
  double conserved[5], flux[5], speed;
};

__device__ Side side(const double* cell, double3 normal, double area) {
  double density = cell[0], u = cell[1], v = cell[2], w = cell[3], pressure = cell[4];
  double energy = 2.5 * pressure + 0.5 * density * (u * u + v * v + w * w);
  double flow = u * normal.x + v * normal.y + w * normal.z, mass = density * flow;
  return {{density, density * u, density * v, density * w, energy},
          {mass, mass * u + pressure * normal.x, mass * v + pressure * normal.y, mass * w + pressure * normal.z,
           (energy + pressure) * flow},
          fabs(flow) + area * sqrt(1.4 * pressure / density)};
}

extern "C" __global__ void euler_flux(const double* __restrict__ states, const int* __restrict__ distances,
                                      const double* __restrict__ normals, double* __restrict__ residuals, int cells) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  double sum[5] = {};
  for (int face = 0; face < 4; ++face) {
    int other = cell + distances[face * cells + cell];
    if (other >= cells) other -= cells;
    const double* n = normals + 3 * face * cells + cell;
    double3 normal = {n[0], n[cells], n[2 * cells]};
    double area = sqrt(normal.x * normal.x + normal.y * normal.y + normal.z * normal.z);
    Side a = side(states + 5 * cell, normal, area), b = side(states + 5 * other, normal, area);
    for (int k = 0; k < 5; ++k)
      sum[k] += 0.5 * (a.flux[k] + b.flux[k] - fmax(a.speed, b.speed) * (b.conserved[k] - a.conserved[k]));
  }
  for (int k = 0; k < 5; ++k) residuals[k * cells + cell] = sum[k];
}
