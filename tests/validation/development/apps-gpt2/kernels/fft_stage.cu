// One radix-2 pass of a Stockham FFT.
extern "C" __global__ void fft_stage(const float2* in, float2* out, int half, int span) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, k = i & (span - 1);
  float2 a = in[i], b = in[i + half];
  float s, c;
  sincospif(-(float)k / span, &s, &c);
  b = {b.x * c - b.y * s, b.x * s + b.y * c};
  out[2 * i - k] = {a.x + b.x, a.y + b.y};
  out[2 * i - k + span] = {a.x - b.x, a.y - b.y};
}
