// Fluids, molecules, quantum circuits, spherical harmonics and phylogenetics.
#ifndef STATES
#define STATES 4
#endif

__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

// Semi-Lagrangian step: trace each cell back along the velocity and interpolate.
extern "C" __global__ void advect(const float* u, const float* v, const float* w, const float* __restrict__ field,
                                  float* out, int nx, int ny, int nz, float dt) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const int at = (z * ny + y) * nx + x;
  const float px = fminf(fmaxf(x - dt * u[at], 0.f), nx - 1.01f);
  const float py = fminf(fmaxf(y - dt * v[at], 0.f), ny - 1.01f);
  const float pz = fminf(fmaxf(z - dt * w[at], 0.f), nz - 1.01f);
  const int i = px, j = py, k = pz;
  const float fx = px - i, fy = py - j, fz = pz - k;
  const float *low = field + (k * ny + j) * nx + i, *high = low + nx * ny;
  out[at] = mix(mix(mix(low[0], low[1], fx), mix(low[nx], low[nx + 1], fx), fy),
                mix(mix(high[0], high[1], fx), mix(high[nx], high[nx + 1], fx), fy), fz);
}

__device__ double square(double x) { return x * x; }

__device__ double weno_face(double a, double b, double c, double d, double e) {
  const double rough0 = 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c);
  const double rough1 = 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d);
  const double rough2 = 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e);
  const double w0 = 0.1 / square(1e-6 + rough0), w1 = 0.6 / square(1e-6 + rough1), w2 = 0.3 / square(1e-6 + rough2);
  return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}

// Fifth-order transport in a positive wind; q has three ghost cells on every side.
extern "C" __global__ void weno(const double* __restrict__ q, double* out, int nx, int ny, double cx, double cy) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, pitch = nx + 6;
  if (x >= nx || y >= ny) return;
  const double* p = q + (y + 3) * pitch + x + 3;
  const auto difference = [&](int s) {
    return weno_face(p[-2 * s], p[-s], p[0], p[s], p[2 * s]) - weno_face(p[-3 * s], p[-2 * s], p[-s], p[0], p[s]);
  };
  out[y * nx + x] = p[0] - cx * difference(1) - cy * difference(pitch);
}

// Rotates one qubit of a state vector about X, in place.
extern "C" __global__ void qubit_gate(double2* state, long long pairs, int target, double c, double s) {
  const long long bit = 1LL << target, stride = 1LL * gridDim.x * blockDim.x;
  for (long long pair = 1LL * blockIdx.x * blockDim.x + threadIdx.x; pair < pairs; pair += stride) {
    const long long zero = (pair >> target << (target + 1)) | (pair & (bit - 1));
    const double2 a = state[zero], b = state[zero | bit];
    state[zero] = {c * a.x + s * b.y, c * a.y - s * b.x};
    state[zero | bit] = {c * b.x + s * a.y, c * b.y - s * a.x};
  }
}

__device__ float3 operator-(float4 a, float4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator*(float s, float3 a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
__device__ void add_force(float* forces, int atom, float3 f) {
  atomicAdd(forces + 3 * atom, f.x);
  atomicAdd(forces + 3 * atom + 1, f.y);
  atomicAdd(forces + 3 * atom + 2, f.z);
}

// Periodic torsion forces; a parameter set holds stiffness, multiplicity and phase.
extern "C" __global__ void dihedral(const float4* __restrict__ positions, const int* first, const int* second,
                                    const int* third, const int* fourth, const int* types, const float4* parameters,
                                    float* forces, int count) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  if (me >= count) return;
  const int i = first[me], j = second[me], k = third[me], l = fourth[me];
  const float3 b1 = positions[j] - positions[i], b2 = positions[k] - positions[j], b3 = positions[l] - positions[k];
  const float3 m = cross(b1, b2), n = cross(b2, b3);
  const float axis2 = dot(b2, b2) + 1e-6f, axis = sqrtf(axis2), angle = atan2f(axis * dot(b1, n), dot(m, n));
  const float4 p = parameters[types[me]];
  const float torque = p.x * p.y * sinf(p.y * angle - p.z);
  const float3 fi = -torque * axis / (dot(m, m) + 1e-6f) * m, fl = torque * axis / (dot(n, n) + 1e-6f) * n;
  const float s = dot(b1, b2) / axis2, t = dot(b3, b2) / axis2;
  add_force(forces, i, fi);
  add_force(forces, j, (-1 - s) * fi + t * fl);
  add_force(forces, k, s * fi + (-1 - t) * fl);
  add_force(forces, l, fl);
}

// Pair counts by distance in a periodic box. Each block takes a pair of tiles of 256 atoms.
extern "C" __global__ void radial_distribution(const float4* positions, unsigned long long* counts, int bins, float box,
                                               float cutoff) {
  extern __shared__ unsigned local[];
  __shared__ float4 tile[256];
  if (blockIdx.x < blockIdx.y) return;
  for (int bin = threadIdx.x; bin < bins; bin += 256) local[bin] = 0;
  tile[threadIdx.x] = positions[blockIdx.x * 256 + threadIdx.x];
  const float4 mine = positions[blockIdx.y * 256 + threadIdx.x];
  __syncthreads();
  const float inverse = 1 / box, scale = bins / cutoff;
  for (int j = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; j < 256; ++j) {
    float3 d = mine - tile[j];
    d = d + -box * make_float3(rintf(d.x * inverse), rintf(d.y * inverse), rintf(d.z * inverse));
    const float r2 = dot(d, d);
    if (r2 < cutoff * cutoff) atomicAdd(local + min(int(sqrtf(r2) * scale), bins - 1), 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += 256)
    if (local[bin]) atomicAdd(counts + bin, local[bin]);
}

// Sums one order's harmonics on each ring by the three-term recurrence in degree.
extern "C" __global__ void legendre(const double2* __restrict__ harmonics, const double2* __restrict__ recurrence,
                                    const double* cosines, const double* seeds, double2* out, int degrees, int rings) {
  const int ring = blockIdx.x * blockDim.x + threadIdx.x, m = blockIdx.y;
  if (ring >= rings) return;
  const double x = cosines[ring];
  double before = 0, p = seeds[m * rings + ring];
  double2 sum = {0, 0};
  for (int l = m; l < degrees; ++l) {
    const double2 a = harmonics[m * degrees + l], r = recurrence[m * degrees + l];
    sum.x += a.x * p;
    sum.y += a.y * p;
    const double next = r.x * x * p - r.y * before;
    before = p;
    p = next;
  }
  out[ring * degrees + m] = sum;
}

// Partial likelihoods of a tree node from its two children; blockIdx.y is the rate category.
extern "C" __global__ void tree_likelihood(const double* left, const double* right, const double* left_matrices,
                                           const double* right_matrices, double* parent, int sites) {
  __shared__ double to_left[STATES * STATES], to_right[STATES * STATES];
  for (int i = threadIdx.y * STATES + threadIdx.x; i < STATES * STATES; i += STATES * blockDim.y) {
    to_left[i] = left_matrices[blockIdx.y * STATES * STATES + i];
    to_right[i] = right_matrices[blockIdx.y * STATES * STATES + i];
  }
  __syncthreads();
  const int site = blockIdx.x * blockDim.y + threadIdx.y, state = threadIdx.x;
  if (site >= sites) return;
  const int base = (blockIdx.y * sites + site) * STATES;
  double a = 0, b = 0;
  for (int child = 0; child < STATES; ++child) {
    a += to_left[child * STATES + state] * left[base + child];
    b += to_right[child * STATES + state] * right[base + child];
  }
  parent[base + state] = a * b;
}
