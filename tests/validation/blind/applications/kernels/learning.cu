// Vector search, detection and mixtures of experts.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Distances from query blockIdx.y to product-quantised vectors, by table look-up.
extern "C" __global__ void product_quantiser(const unsigned* __restrict__ codes, const float* tables, float* distances,
                                             int vectors, int parts) {
  extern __shared__ float table[];
  for (int i = threadIdx.x; i < parts * 256; i += blockDim.x) table[i] = tables[blockIdx.y * parts * 256 + i];
  __syncthreads();
  for (int v = blockIdx.x * blockDim.x + threadIdx.x; v < vectors; v += gridDim.x * blockDim.x) {
    float sum = 0;
    for (int word = 0; word < parts / 4; ++word) {
      const unsigned four = codes[word * vectors + v];
      for (int byte = 0; byte < 4; ++byte) sum += table[(4 * word + byte) * 256 + (four >> 8 * byte & 255)];
    }
    distances[blockIdx.y * vectors + v] = sum;
  }
}

// Sigmoid focal loss and its gradient; anchors with a negative label are ignored.
extern "C" __global__ void focal_loss(const half* logits, const int* labels, float* losses, half* gradients, int count,
                                      int classes, float alpha, float gamma) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const int label = labels[i / classes];
    float loss = 0, gradient = 0;
    if (label >= 0) {
      const bool positive = label == i % classes;
      const float sign = positive ? 1.f : -1.f, z = sign * __half2float(logits[i]);
      const float log_p = fminf(z, 0.f) - log1pf(expf(-fabsf(z))), p = expf(log_p);
      const float weight = (positive ? alpha : 1 - alpha) * powf(1 - p, gamma);
      loss = -weight * log_p;
      gradient = sign * weight * (gamma * p * log_p + p - 1);
    }
    losses[i] = loss;
    gradients[i] = __float2half(gradient);
  }
}

// A block serves one query: 8 heads of 32 channels, each sampling 4 points on every level of a pyramid.
extern "C" __global__ void deformable_attention(const float* __restrict__ values, const float2* references,
                                                const float2* offsets, const float* weights, float* out, int side,
                                                int levels, int pixels) {
  const int query = blockIdx.y * gridDim.x + blockIdx.x, head = threadIdx.x / 32;
  const float2 reference = references[query];
  const float* map = values + size_t(blockIdx.y) * pixels * 256 + threadIdx.x;
  float sum = 0;
  for (int level = 0; level < levels; ++level) {
    const int n = side >> level;
    const auto read = [&](int x, int y) { return x >= 0 && y >= 0 && x < n && y < n ? map[(y * n + x) * 256] : 0.f; };
    for (int point = 0; point < 4; ++point) {
      const int at = ((query * 8 + head) * levels + level) * 4 + point;
      const float u = reference.x * n + offsets[at].x - 0.5f, v = reference.y * n + offsets[at].y - 0.5f;
      const int x = floorf(u), y = floorf(v);
      const float fx = u - x, fy = v - y;
      sum += weights[at] * ((1 - fy) * ((1 - fx) * read(x, y) + fx * read(x + 1, y)) +
                            fy * ((1 - fx) * read(x, y + 1) + fx * read(x + 1, y + 1)));
    }
    map += n * n * 256;
  }
  out[query * 256 + threadIdx.x] = sum;
}

struct alignas(16) Eight {
  __nv_bfloat162 pairs[4];
};

// Adds each token's gated expert outputs to its residual; width counts groups of 8 values.
extern "C" __global__ void expert_combine(const Eight* __restrict__ outputs, const int* slots, const float* gates,
                                          const Eight* residual, Eight* out, int width, int chosen) {
  const int token = blockIdx.x;
  for (int column = threadIdx.x; column < width; column += blockDim.x) {
    Eight packed = residual[token * width + column];
    float2 sums[4];
    for (int i = 0; i < 4; ++i) sums[i] = __bfloat1622float2(packed.pairs[i]);
    for (int k = token * chosen; k < (token + 1) * chosen; ++k) {
      const float gate = gates[k];
      const Eight row = outputs[slots[k] * width + column];
      for (int i = 0; i < 4; ++i) {
        const float2 value = __bfloat1622float2(row.pairs[i]);
        sums[i].x += gate * value.x;
        sums[i].y += gate * value.y;
      }
    }
    for (int i = 0; i < 4; ++i) packed.pairs[i] = __float22bfloat162_rn(sums[i]);
    out[token * width + column] = packed;
  }
}
