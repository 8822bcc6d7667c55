// Moves a level set through a velocity field in a periodic cube, with fifth-order WENO derivatives taken upwind.
__device__ REAL squared(REAL x) { return x * x; }

__device__ REAL weno(REAL a, REAL b, REAL c, REAL d, REAL e) {
  constexpr REAL kCurved = 13.0 / 12, kTiny = 1e-6;
  REAL first = 1 / squared(kTiny + kCurved * squared(a - 2 * b + c) + squared(a - 4 * b + 3 * c) / 4);
  REAL second = 6 / squared(kTiny + kCurved * squared(b - 2 * c + d) + squared(b - d) / 4);
  REAL third = 3 / squared(kTiny + kCurved * squared(c - 2 * d + e) + squared(3 * c - 4 * d + e) / 4);
  return (first * (2 * a - 7 * b + 11 * c) + second * (5 * c - b + 2 * d) + third * (2 * c + 5 * d - e)) /
         (6 * (first + second + third));
}

__device__ REAL transport(const REAL* centre, int at, int side, int stride, REAL speed) {
  REAL values[7], steps[5];
#pragma unroll
  for (int i = 0; i < 7; ++i) {
    int to = at + i - 3;
    values[i] = centre[(i - 3 + (to < 0 ? side : to >= side ? -side : 0)) * stride];
  }
#pragma unroll
  for (int i = 0; i < 5; ++i) steps[i] = speed > 0 ? values[i + 1] - values[i] : values[6 - i] - values[5 - i];
  return speed * weno(steps[0], steps[1], steps[2], steps[3], steps[4]);
}

extern "C" __global__ void level_set(const REAL* __restrict__ field, const REAL* __restrict__ velocity,
                                     REAL* __restrict__ next, int side, REAL courant) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= side || y >= side || z >= side) return;
  int cell = (z * side + y) * side + x, cells = side * side * side;
  REAL change = transport(field + cell, x, side, 1, velocity[cell]) +
                transport(field + cell, y, side, side, velocity[cells + cell]) +
                transport(field + cell, z, side, side * side, velocity[2 * cells + cell]);
  next[cell] = field[cell] - courant * change;
}
