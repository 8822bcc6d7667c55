// The Levenshtein distance of a pair of short reads per thread.
extern "C" __global__ void edit_distance(const unsigned char* a, const unsigned char* b, int* out) {
  int pair = blockIdx.x * blockDim.x + threadIdx.x, row[LENGTH + 1];
  for (int j = 0; j <= LENGTH; ++j) row[j] = j;
  for (int i = 0; i < LENGTH; ++i) {
    int diagonal = row[0]++, letter = a[pair * LENGTH + i];
    for (int j = 1; j <= LENGTH; ++j) {
      int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != b[pair * LENGTH + j - 1]));
      diagonal = row[j], row[j] = best;
    }
  }
  out[pair] = row[LENGTH];
}
