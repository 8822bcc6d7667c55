// Reads textures and writes a surface, and prints what comes back.
#include <cstdio>

__global__ void sample(cudaTextureObject_t plane, const cudaTextureObject_t* others, float* out) {
  out[0] = tex2D<float>(plane, 1.75f, 1.5f);
  out[1] = tex1Dfetch<float>(others[0], 5);
}
__global__ void paint(cudaSurfaceObject_t surface) { surf2Dwrite(100.0f, surface, 2 * sizeof(float), 1); }

int main() {
  const float texels[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc array{cudaResourceTypeArray}, linear{cudaResourceTypeLinear};
  cudaMallocArray(&array.res.array.array, &format, 4, 2, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(array.res.array.array, 0, 0, texels, 16, 16, 2, cudaMemcpyHostToDevice);
  linear.res.linear = {nullptr, format, sizeof texels};
  cudaMalloc(&linear.res.linear.devPtr, sizeof texels);
  cudaMemcpy(linear.res.linear.devPtr, texels, sizeof texels, cudaMemcpyHostToDevice);

  cudaTextureDesc plain{}, filtered{};
  filtered.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t plane, row, *others;
  cudaSurfaceObject_t surface;
  cudaCreateTextureObject(&plane, &array, &filtered, nullptr);
  cudaCreateTextureObject(&row, &linear, &plain, nullptr);
  cudaCreateSurfaceObject(&surface, &array);
  float *out, results[2];
  cudaMalloc(&others, sizeof row), cudaMalloc(&out, sizeof results);
  cudaMemcpy(others, &row, sizeof row, cudaMemcpyHostToDevice);
  for (int round = 0; round < 2; ++round) {
    sample<<<1, 1>>>(plane, others, out);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    std::printf("%g %g\n", results[0], results[1]);
    paint<<<1, 1>>>(surface);
  }
}
