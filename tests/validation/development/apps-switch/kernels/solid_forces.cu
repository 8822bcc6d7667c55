// The internal forces of a neo-Hookean solid on linear tetrahedra, summed at the nodes. The mesh is numbered in a band:
// an element has its first node and the three steps to the others. Inverse rest shapes are [entry][element].
extern "C" __global__ void solid_forces(const int* __restrict__ first_nodes, const int* __restrict__ node_steps,
                                        const double* __restrict__ displacements,
                                        const double* __restrict__ inverse_shapes, const double* __restrict__ volumes,
                                        double* __restrict__ forces, int elements, double mu, double lambda) {
  int element = blockIdx.x * blockDim.x + threadIdx.x;
  if (element >= elements) return;
  int nodes[4] = {first_nodes[element]};
  double shape[3][3], f[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, cofactor[3][3], stress[3][3];
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    nodes[a + 1] = nodes[a] + node_steps[3 * element + a];
#pragma unroll
    for (int j = 0; j < 3; ++j) shape[a][j] = inverse_shapes[size_t(3 * a + j) * elements + element];
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      double stretch = displacements[3 * nodes[a + 1] + i] - displacements[3 * nodes[0] + i];
#pragma unroll
      for (int j = 0; j < 3; ++j) f[i][j] += stretch * shape[a][j];
    }
  }
#pragma unroll
  for (int i = 0; i < 3; ++i)
#pragma unroll
    for (int j = 0; j < 3; ++j)
      cofactor[i][j] = f[(i + 1) % 3][(j + 1) % 3] * f[(i + 2) % 3][(j + 2) % 3] -
                       f[(i + 1) % 3][(j + 2) % 3] * f[(i + 2) % 3][(j + 1) % 3];
  double jacobian = f[0][0] * cofactor[0][0] + f[0][1] * cofactor[0][1] + f[0][2] * cofactor[0][2];
  double pressure = (lambda * log(jacobian) - mu) / jacobian, volume = volumes[element];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
#pragma unroll
    for (int j = 0; j < 3; ++j) stress[i][j] = mu * f[i][j] + pressure * cofactor[i][j];
    double reaction = 0;
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      double force = -volume * (stress[i][0] * shape[a][0] + stress[i][1] * shape[a][1] + stress[i][2] * shape[a][2]);
      atomicAdd(forces + 3 * nodes[a + 1] + i, force);
      reaction -= force;
    }
    atomicAdd(forces + 3 * nodes[0] + i, reaction);
  }
}
