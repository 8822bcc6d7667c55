// A pulsar search's dedispersion: for each trial dispersion, sums the radio channels, each shifted by its delay.
// A thread makes SAMPLES outputs, a block's width apart.
extern "C" __global__ void dedisperse(const unsigned char* __restrict__ spectra, const float* __restrict__ delays,
                                      float* __restrict__ series, int channels, int pitch, float trial_step) {
  int first = blockIdx.x * blockDim.x * SAMPLES + threadIdx.x, trial = blockIdx.y * blockDim.y + threadIdx.y;
  float dispersion = trial * trial_step;
  unsigned sums[SAMPLES] = {};
  for (int channel = 0; channel < channels; ++channel) {
    const unsigned char* row = spectra + size_t(channel) * pitch + first + __float2int_rn(dispersion * delays[channel]);
#pragma unroll
    for (int i = 0; i < SAMPLES; ++i) sums[i] += row[i * blockDim.x];
  }
  float* out = series + size_t(trial) * gridDim.x * blockDim.x * SAMPLES + first;
#pragma unroll
  for (int i = 0; i < SAMPLES; ++i) out[i * blockDim.x] = float(sums[i]) / channels;
}
