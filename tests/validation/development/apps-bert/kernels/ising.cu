// Metropolis updates of one colour of a checkerboard of spins.
extern "C" __global__ void ising(signed char* mine, const signed char* others, int n, float beta) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, half = n / 2, beside = (x + (y % 2 ? 1 : half - 1)) % half;
  int up = others[(y + 1) % n * half + x] + others[(y + n - 1) % n * half + x] + others[y * half + x] + others[y * half + beside];
  unsigned noise = (y * half + x) * 0x9e3779b1u;
  noise = (noise ^ noise >> 15) * 0x9e3779b1u;
  int spin = mine[y * half + x];
  bool flip = (noise >> 8) * 0x1p-24f < expf(-2 * beta * (2 * spin - 1) * (2 * up - 4));
  mine[y * half + x] = spin ^ flip;
}
