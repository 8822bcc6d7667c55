// All-pairs gravity, with the bodies passing through shared memory.
extern "C" __global__ void nbody(const float4* bodies, float4* pulls, int n) {
  extern __shared__ float4 tile[];
  float4 me = bodies[blockIdx.x * blockDim.x + threadIdx.x], pull = {};
  for (int first = 0; first < n; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < blockDim.x; ++j) {
      float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4f), scale = tile[j].w * inverse * inverse * inverse;
      pull.x += dx * scale, pull.y += dy * scale, pull.z += dz * scale;
    }
    __syncthreads();
  }
  pulls[blockIdx.x * blockDim.x + threadIdx.x] = pull;
}
