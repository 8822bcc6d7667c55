// A cascade of second-order recursive filters, with a thread per channel of interleaved 16-bit samples.
extern "C" __global__ void biquad(const short* __restrict__ in, const float* __restrict__ coefficients,
                                  float* __restrict__ out, int channels, int samples) {
  int channel = blockIdx.x * blockDim.x + threadIdx.x;
  float c[SECTIONS][5], first[SECTIONS] = {}, second[SECTIONS] = {};
#pragma unroll
  for (int i = 0; i < 5 * SECTIONS; ++i) c[i / 5][i % 5] = coefficients[i * channels + channel];
  for (int t = 0; t < samples; ++t) {
    float x = in[t * channels + channel] / 32768.0f;
#pragma unroll
    for (int s = 0; s < SECTIONS; ++s) {
      float y = c[s][0] * x + first[s];
      first[s] = c[s][1] * x - c[s][3] * y + second[s];
      second[s] = c[s][2] * x - c[s][4] * y;
      x = y;
    }
    out[t * channels + channel] = x;
  }
}
