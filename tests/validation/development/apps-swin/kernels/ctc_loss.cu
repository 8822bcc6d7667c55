// The forward pass of the CTC loss: a block per utterance, a thread per state of its transcript with blanks between.
constexpr float kNever = -1e30f;

__device__ float log_sum(float a, float b, float c) {
  float top = fmaxf(a, fmaxf(b, c));
  return top + logf(expf(a - top) + expf(b - top) + expf(c - top));
}

extern "C" __global__ void ctc_loss(const float* __restrict__ log_odds, const int* __restrict__ labels,
                                    const int* __restrict__ frame_counts, const int* __restrict__ label_counts,
                                    float* __restrict__ alphas, float* __restrict__ losses, int most_frames,
                                    int vocabulary) {
  extern __shared__ float rows[];
  int utterance = blockIdx.x, state = threadIdx.x, states = 2 * label_counts[utterance] + 1;
  int frames = frame_counts[utterance];
  const int* transcript = labels + utterance * (blockDim.x / 2);
  int label = state < states && state % 2 ? transcript[state / 2] : 0;
  bool skips = label != 0 && state > 1 && label != transcript[state / 2 - 1];
  float *before = rows, *now = rows + blockDim.x;
  before[state] = state == 0 ? 0.f : kNever;
  __syncthreads();
  for (int frame = 0; frame < frames; ++frame) {
    if (state < states) {
      float alpha = log_sum(before[state], state > 0 ? before[state - 1] : kNever, skips ? before[state - 2] : kNever);
      alpha += log_odds[(size_t(frame) * gridDim.x + utterance) * vocabulary + label];
      alphas[(size_t(utterance) * most_frames + frame) * blockDim.x + state] = now[state] = alpha;
    }
    __syncthreads();
    float* old = before;
    before = now, now = old;
  }
  if (state == 0) losses[utterance] = -log_sum(before[states - 1], before[states - 2], kNever);
}
