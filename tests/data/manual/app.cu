// This stands for the reader's program in docs/programs.md, and has the kernels that its examples name.
#include <cstdlib>

extern "C" __global__ void softmax(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 0.5f; }
extern "C" __global__ void layer_norm(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] -= 1.f; }

int main(int count, char** words) {
  const int rows = count > 1 ? std::atoi(words[1]) : 1024;
  float* x = nullptr;
  cudaMalloc(&x, sizeof(float) * rows * 256);
  layer_norm<<<rows, 256>>>(x);
  softmax<<<rows, 256>>>(x);
  return cudaDeviceSynchronize() != cudaSuccess;
}
