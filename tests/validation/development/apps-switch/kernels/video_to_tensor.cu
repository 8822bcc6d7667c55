// Turns decoded NV12 frames into a network's input: planes of red, green and blue, normalised, in half precision.
// A thread converts the 2 x 2 pixels that share their chroma.
#include <cuda_fp16.h>

extern "C" __global__ void video_to_tensor(const unsigned char* frames, __half2* planes, int width, int height,
                                           int pitch, float mean, float gain) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (2 * x >= width || 2 * y >= height) return;
  const unsigned char* frame = frames + size_t(blockIdx.z) * pitch * height * 3 / 2;
  uchar2 chroma = reinterpret_cast<const uchar2*>(frame + (height + y) * pitch)[x];
  float u = (chroma.x - 128) / 224.0f, v = (chroma.y - 128) / 224.0f;
  float tints[3] = {1.5748f * v, -0.1873f * u - 0.4681f * v, 1.8556f * u};
#pragma unroll
  for (int line = 0; line < 2; ++line) {
    int row = 2 * y + line;
    uchar2 luma = reinterpret_cast<const uchar2*>(frame + row * pitch)[x];
    float left = (luma.x - 16) * (1 / 219.0f), right = (luma.y - 16) * (1 / 219.0f);
#pragma unroll
    for (int c = 0; c < 3; ++c)
      planes[(size_t(blockIdx.z * 3 + c) * height + row) * (width / 2) + x] = __floats2half2_rn(
          (__saturatef(left + tints[c]) - mean) * gain, (__saturatef(right + tints[c]) - mean) * gain);
  }
}
