// The weighting stage of a polyphase channeliser, on complex 8-bit samples. A thread keeps one channel's taps and
// history in registers and slides over `run` spectra, a multiple of TAPS.
extern "C" __global__ void polyphase(const char2* __restrict__ samples, const float* __restrict__ window,
                                     float2* __restrict__ out, int channels, int run) {
  int channel = blockIdx.x * blockDim.x + threadIdx.x;
  size_t at = size_t(blockIdx.y) * run * channels + channel;
  float taps[TAPS];
  float2 history[TAPS];
#pragma unroll
  for (int i = 0; i < TAPS; ++i) taps[i] = window[i * channels + channel];
#pragma unroll
  for (int i = 0; i < TAPS - 1; ++i) {
    char2 sample = samples[at + i * channels];
    history[i] = make_float2((signed char)sample.x, (signed char)sample.y);
  }
  for (int done = 0; done < run; done += TAPS) {
#pragma unroll
    for (int phase = 0; phase < TAPS; ++phase, at += channels) {
      char2 sample = samples[at + (TAPS - 1) * channels];
      history[(phase + TAPS - 1) % TAPS] = make_float2((signed char)sample.x, (signed char)sample.y);
      float2 sum = {};
#pragma unroll
      for (int i = 0; i < TAPS; ++i)
        sum.x += taps[i] * history[(phase + i) % TAPS].x, sum.y += taps[i] * history[(phase + i) % TAPS].y;
      out[at] = sum;
    }
  }
}
