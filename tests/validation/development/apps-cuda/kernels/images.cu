// Image processing.
#define PIXEL const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

extern "C" __global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height) {
  PIXEL;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const auto at = [&](int dx, int dy) { return int(in[(y + dy) * width + x + dx]); };
  const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * width + x] = min(255, abs(gx) + abs(gy));
}

extern "C" __global__ void life(const unsigned char* in, unsigned char* out, int width, int height) {
  PIXEL;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) alive += in[(y + dy + height) % height * width + (x + dx + width) % width];
  out[y * width + x] = alive == 3 || (alive == 4 && in[y * width + x]);
}

extern "C" __global__ void haar(const float* in, float* out, int width, int height) {
  PIXEL;
  const float* top = in + 2 * y * width + 2 * x;
  const float a = top[0], b = top[1], c = top[width], d = top[width + 1];
  out[y * width + x] = a + b + c + d;
  out[y * width + x + width / 2] = a - b + c - d;
  out[(y + height / 2) * width + x] = a + b - c - d;
  out[(y + height / 2) * width + x + width / 2] = a - b - c + d;
}

extern "C" __global__ void column_integrals(const float* in, float* out, int width, int height) {
  const size_t first = size_t(blockIdx.y) * width * height + blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int y = 0; y < height; ++y) out[first + y * width] = sum += in[first + y * width];
}

extern "C" __global__ void colour_table(const float4* in, const float4* __restrict__ table, float4* out, int side) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 colour = in[me];
  const float r = colour.x * (side - 1), g = colour.y * (side - 1), b = colour.z * (side - 1);
  const int i = r, j = g, k = b;
  float4 sum = {0, 0, 0, colour.w};
  for (int corner = 0; corner < 8; ++corner) {
    const float4 entry = table[((k + corner / 4) * side + j + corner / 2 % 2) * side + i + corner % 2];
    const float weight = (corner % 2 ? r - i : 1 + i - r) * (corner / 2 % 2 ? g - j : 1 + j - g) * (corner / 4 ? b - k : 1 + k - b);
    sum.x += weight * entry.x, sum.y += weight * entry.y, sum.z += weight * entry.z;
  }
  out[me] = sum;
}

extern "C" __global__ void speckle_coefficients(const float* image, float* coefficients, int width, int height) {
  PIXEL;
  const float centre = image[y * width + x];
  const float north = image[max(y - 1, 0) * width + x] - centre, south = image[min(y + 1, height - 1) * width + x] - centre;
  const float west = image[y * width + max(x - 1, 0)] - centre, east = image[y * width + min(x + 1, width - 1)] - centre;
  const float gradient = (north * north + south * south + west * west + east * east) / (centre * centre);
  const float laplacian = (north + south + west + east) / centre, scale = 1 + laplacian / 4;
  const float q = (gradient / 2 - laplacian * laplacian / 16) / (scale * scale);
  coefficients[y * width + x] = __saturatef(1 / (1 + (q - 0.05f) / 0.0525f));
}

extern "C" __global__ void template_match(const float* image, const float* patch, float* scores, int width, int side) {
  extern __shared__ float wanted[];
  PIXEL;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < side * side; i += blockDim.x * blockDim.y) wanted[i] = patch[i];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < side; ++j)
    for (int i = 0; i < side; ++i) sum += fabsf(image[(y + j) * (width + side) + x + i] - wanted[j * side + i]);
  scores[y * width + x] = sum;
}
