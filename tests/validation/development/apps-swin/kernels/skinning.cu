// Linear blend skinning: each vertex follows four bones. Each row of blocks poses one instance of the mesh.
struct Vertex {
  float3 position, normal;
};

__device__ float along(float4 row, float3 v) { return row.x * v.x + row.y * v.y + row.z * v.z; }

extern "C" __global__ void skinning(const Vertex* __restrict__ mesh, const uchar4* __restrict__ joints,
                                    const float4* __restrict__ weights, const float4* __restrict__ poses,
                                    Vertex* __restrict__ posed, int vertices, int bones) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= vertices) return;
  uchar4 joint = joints[index];
  float4 weight = weights[index], rows[3] = {};
  int chosen[4] = {joint.x, joint.y, joint.z, joint.w};
  float shares[4] = {weight.x, weight.y, weight.z, weight.w};
#pragma unroll
  for (int i = 0; i < 4; ++i)
#pragma unroll
    for (int r = 0; r < 3; ++r) {
      float4 row = poses[(blockIdx.y * bones + chosen[i]) * 3 + r];
      rows[r].x += shares[i] * row.x, rows[r].y += shares[i] * row.y;
      rows[r].z += shares[i] * row.z, rows[r].w += shares[i] * row.w;
    }
  Vertex v = mesh[index];
  float3 n = {along(rows[0], v.normal), along(rows[1], v.normal), along(rows[2], v.normal)};
  float scale = rsqrtf(n.x * n.x + n.y * n.y + n.z * n.z + 1e-12f);
  float3 p = {along(rows[0], v.position) + rows[0].w, along(rows[1], v.position) + rows[1].w,
              along(rows[2], v.position) + rows[2].w};
  posed[size_t(blockIdx.y) * vertices + index] = {p, {n.x * scale, n.y * scale, n.z * scale}};
}
