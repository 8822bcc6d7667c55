// Runs the named kernels of a cubin on a card, and writes what they stored to standard output, for record_on_card.py.
// Without names it runs the launches of kernels/reference.hpp.
#include <cstdio>
#include <cstdlib>

#include "kernels/reference.hpp"
#include "kernels/textures.hpp"

#define CHECK(call) \
  if (const cudaError_t error = call) std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)), std::exit(1)

unsigned long long create(const TestTexture& texture, bool surface) {
  std::vector<char> bytes = texture.contents();
  const auto bits = [&](int channel) { return channel < texture.channels ? 8 * texture.channel_bytes : 0; };
  const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3), cudaChannelFormatKind(texture.kind)};
  cudaResourceDesc resource{texture.shape == T::linear ? cudaResourceTypeLinear : cudaResourceTypeArray};
  if (texture.shape == T::linear) {
    resource.res.linear = {nullptr, format, bytes.size()};
    CHECK(cudaMalloc(&resource.res.linear.devPtr, bytes.size()));
    CHECK(cudaMemcpy(resource.res.linear.devPtr, bytes.data(), bytes.size(), cudaMemcpyDefault));
  } else {
    const size_t height = texture.height(), depth = texture.depth();
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, {T::width, height > 1 ? height : 0, depth > 1 ? depth : 0},
                            texture.shape == T::layers ? cudaArrayLayered : surface ? cudaArraySurfaceLoadStore : 0));
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {bytes.data(), bytes.size() / height / depth, T::width, height};
    copy.dstArray = resource.res.array.array, copy.extent = {T::width, height, depth}, copy.kind = cudaMemcpyDefault;
    CHECK(cudaMemcpy3D(&copy));
  }
  const auto mode = cudaTextureAddressMode(texture.mode);
  cudaTextureDesc sampling{{mode, mode, mode}, cudaTextureFilterMode(texture.filtered), cudaTextureReadMode(texture.normalised_reads)};
  sampling.normalizedCoords = texture.normalised_coordinates;
  unsigned long long handle = 0;
  CHECK(surface ? cudaCreateSurfaceObject(&handle, &resource) : cudaCreateTextureObject(&handle, &resource, &sampling, nullptr));
  return handle;
}

void launch_reference(const ReferenceLaunch& launch, cudaLibrary_t library, void* out, unsigned long long texture) {
  const std::vector<std::string> words = launch.words();
  std::vector<unsigned long long> values(words.size());
  std::vector<void*> parameters;
  for (size_t i = 0; i < words.size(); ++i) {
    void* array = out;
    if (words[i][0] == 'f' || words[i][0] == 'i') {
      const std::vector<std::uint32_t> contents = seeded_array(words[i], i);
      CHECK(cudaMalloc(&array, 4 * contents.size()));
      CHECK(cudaMemcpy(array, contents.data(), 4 * contents.size(), cudaMemcpyDefault));
    }
    values[i] = words[i] == "tex" ? texture : words[i][0] <= '9' ? scalar_bits(words[i]) : reinterpret_cast<size_t>(array);
    parameters.push_back(&values[i]);
  }
  cudaKernel_t kernel;
  CHECK(cudaLibraryGetKernel(&kernel, library, launch.kernel));
  CHECK(cudaLaunchKernel(static_cast<const void*>(kernel), {launch.grid[0], launch.grid[1], launch.grid[2]},
                         {launch.block[0], launch.block[1], launch.block[2]}, parameters.data(), reference_shared_bytes, nullptr));
}

int main(int count, char** arguments) {
  constexpr size_t blocks = 16, threads = 128, lines = 400;
  TestHandles handles;
  for (int i = 0; i < test_texture_count; ++i) handles.of[i] = create(test_textures[i], i >= first_test_surface);
  cudaLibrary_t library;
  void* out;
  std::vector<unsigned long long> values(lines * blocks * threads);
  CHECK(cudaLibraryLoadFromFile(&library, arguments[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK(cudaMalloc(&out, 8 * values.size()));
  CHECK(cudaMemset(out, 0, 8 * values.size()));
  for (const ReferenceLaunch& launch : reference_launches) {
    if (count == 2) launch_reference(launch, library, static_cast<char*>(out) + 8 * launch.line * blocks * threads, handles.of[reference_texture]);
  }
  for (int i = 2; i < count; ++i) {
    cudaKernel_t kernel;
    void* parameters[] = {&out, &handles};
    CHECK(cudaLibraryGetKernel(&kernel, library, arguments[i]));
    CHECK(cudaLaunchKernel(static_cast<const void*>(kernel), blocks, threads, parameters, 0, nullptr));
  }
  CHECK(cudaMemcpy(values.data(), out, 8 * values.size(), cudaMemcpyDefault));
  std::fwrite(values.data(), 8, values.size(), stdout);
}
