// CUDA 12 and 13 give these functions one name and different meanings. The file is built as each one's libcudart.
#include <cstddef>
#include <cstdint>

extern "C" {

int cuMemPrefetchAsync(void* memory, std::size_t bytes, int device, void* stream);
int cuMemPrefetchAsync_v2(void* memory, std::size_t bytes, std::uint64_t location, unsigned flags, void* stream);

int cudaRuntimeGetVersion(int* version) {
  *version = CUDA_VERSION;
  return 0;
}

#if CUDA_VERSION < 13000
int cudaMemPrefetchAsync(void* memory, std::size_t bytes, int device, void* stream) {
  return cuMemPrefetchAsync(memory, bytes, device, stream);
}
#else
int cudaMemPrefetchAsync(void* memory, std::size_t bytes, std::uint64_t location, unsigned flags, void* stream) {
  return cuMemPrefetchAsync_v2(memory, bytes, location, flags, stream);
}
#endif

asm(".globl cudaMemPrefetchAsync_ptsz\n.set cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync");
}
