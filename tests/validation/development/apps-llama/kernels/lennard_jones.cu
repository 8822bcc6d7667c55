// Forces from a neighbour list, whose entries are offsets from the atom.
extern "C" __global__ void lennard_jones(const float4* atoms, const int* neighbours, float4* forces, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = atoms[i], force = {};
  for (int j = 0; j < count; ++j) {
    float4 other = atoms[(i + neighbours[j * n + i]) & (n - 1)];
    float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z, square = dx * dx + dy * dy + dz * dz + 0.1f;
    if (square < 1) {
      float inverse = 1 / square, sixth = inverse * inverse * inverse, scale = inverse * sixth * (48 * sixth - 24);
      force.x += dx * scale, force.y += dy * scale, force.z += dz * scale;
    }
  }
  forces[i] = force;
}
