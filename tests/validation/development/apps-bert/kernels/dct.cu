// The 8 x 8 cosine transform and quantisation of JPEG, four tiles to a block.
extern "C" __global__ void dct(const float* in, const float* basis, short* out, int n) {
  __shared__ float tile[8][33], rows[8][33], cosines[64];
  int tx = threadIdx.x, ty = threadIdx.y, i = (blockIdx.y * 8 + ty) * n + blockIdx.x * 32 + tx;
  tile[ty][tx] = in[i];
  if (ty < 2) cosines[ty * 32 + tx] = basis[ty * 32 + tx];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 8; ++j) sum += tile[ty][tx / 8 * 8 + j] * cosines[j * 8 + tx % 8];
  rows[ty][tx] = sum, sum = 0;
  __syncthreads();
  for (int j = 0; j < 8; ++j) sum += rows[j][tx] * cosines[j * 8 + ty];
  out[i] = __float2int_rn(sum / (1 + tx % 8 + ty));
}
