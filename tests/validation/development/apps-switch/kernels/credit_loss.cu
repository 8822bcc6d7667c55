// The loss distribution of a credit portfolio under a Gaussian copula, built up one name at a time. A block has one
// date and one value of the market factor. Losses are whole units, and those beyond the last bucket are dropped.
extern "C" __global__ void credit_loss(const double* default_odds, const double* loadings, const int* losses,
                                       const double* factors, double* distributions, int names, int buckets) {
  extern __shared__ double storage[];
  double *odds = storage, *now = odds + names, *next = now + buckets;
  for (int name = threadIdx.x; name < names; name += blockDim.x) {
    double loading = loadings[name], barrier = normcdfinv(default_odds[blockIdx.y * names + name]);
    odds[name] = normcdf((barrier - loading * factors[blockIdx.x]) * rsqrt(1 - loading * loading));
  }
  for (int i = threadIdx.x; i < buckets; i += blockDim.x) now[i] = i == 0;
  __syncthreads();
  int reach = 1;
  for (int i = threadIdx.x; i < buckets; i += blockDim.x) next[i] = 0;
  for (int name = 0; name < names; ++name) {
    int loss = losses[name];
    double p = odds[name];
    reach = min(reach + loss, buckets);
    for (int i = threadIdx.x; i < reach; i += blockDim.x)
      next[i] = now[i] * (1 - p) + (i >= loss ? now[i - loss] * p : 0);
    __syncthreads();
    double* old = now;
    now = next;
    next = old;
  }
  double* out = distributions + size_t(blockIdx.y * gridDim.x + blockIdx.x) * buckets;
  for (int i = threadIdx.x; i < buckets; i += blockDim.x) out[i] = now[i];
}
