// Each scene of this program fails, or would on a small card. Its first word names the scene.
#include <cstdlib>
#include <string>

__global__ void fill(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

int main(int, char** argv) {
  const std::string scene = argv[1];
  float *small, *large;
  if (scene == "large_first" && cudaMalloc(&large, 40ULL << 30) != cudaSuccess) return 5;
  cudaMalloc(&small, 1 << 20);
  for (int i = 0; i < 3; ++i) fill<<<1024, 256>>>(small);
  if (scene == "large" && cudaMalloc(&large, 40ULL << 30) != cudaSuccess) return 1;
  if (scene == "unchecked") cudaMalloc(&large, 120ULL << 30);
  if (scene == "crash") std::abort();
}
