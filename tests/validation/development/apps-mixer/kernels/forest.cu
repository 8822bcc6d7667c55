// Scores rows with boosted decision trees, with a thread per row. Each tree is complete and stored as a heap.
extern "C" __global__ void forest(const float* __restrict__ rows, const unsigned char* __restrict__ features,
                                  const float* __restrict__ thresholds, const float* __restrict__ leaves,
                                  float* __restrict__ probabilities, int columns, int trees, int depth) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float margin = 0;
  for (int tree = 0; tree < trees; ++tree) {
    int root = tree << depth, node = 1;
    for (int level = 0; level < depth; ++level)
      node = 2 * node + (rows[row * columns + features[root + node]] > thresholds[root + node]);
    margin += leaves[root + node - (1 << depth)];
  }
  probabilities[row] = 1 / (1 + expf(-margin));
}
