// C = A * B on tensor cores: half inputs, float sums and output. A block is 2 x 4 warps, each issuing m16n8k16.

using Half = unsigned short;  // the values are only moved
#define HGEMM_PARAMETERS const Half *a, const Half *b, float *c, int n

__device__ void mma(float (&sum)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// The first row and column of this warp's DOWN x ACROSS fragments, within the block's tile.
template <int DOWN>
__device__ unsigned warp_row() { return threadIdx.x / 128 * 16 * DOWN; }
template <int ACROSS>
__device__ unsigned warp_column() { return threadIdx.x / 32 % 4 * 8 * ACROSS; }

template <int DOWN, int ACROSS>
__device__ void store_sums(const float (&sums)[DOWN][ACROSS][4], float* c, int n) {
  c += (blockIdx.y * 32 * DOWN + warp_row<DOWN>() + threadIdx.x % 32 / 4) * n;
  c += blockIdx.x * 32 * ACROSS + warp_column<ACROSS>() + threadIdx.x % 4 * 2;
  for (int i = 0; i < DOWN; ++i)
    for (int j = 0; j < ACROSS; ++j)
      for (int part = 0; part < 2; ++part)
        *(float2*)&c[(16 * i + 8 * part) * n + 8 * j] = {sums[i][j][2 * part], sums[i][j][2 * part + 1]};
}

__device__ unsigned paired(Half low, Half high) { return low | unsigned{high} << 16; }

// A tile of (32 F) x (32 F) x 16, filled and read one half at a time.
template <int F>
__global__ void hgemm_scalar(HGEMM_PARAMETERS) {
  __shared__ Half a_tile[32 * F][16], b_tile[16][32 * F];
  unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, group = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2;
  a += blockIdx.y * 32 * F * n, b += blockIdx.x * 32 * F;
  float sums[F][F][4] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    for (int i = 0; i < 32 * F; i += 16) {
      a_tile[y + i][x] = a[(y + i) * n + k0 + x];
      b_tile[y][x + i] = b[(k0 + y) * n + x + i];
    }
    __syncthreads();
    unsigned from_a[F][4], from_b[F][2];
    for (int i = 0; i < F; ++i) {
      unsigned row = warp_row<F>() + 16 * i + group, column = warp_column<F>() + 8 * i + group;
      for (int r = 0; r < 4; ++r)
        from_a[i][r] = paired(a_tile[row + r % 2 * 8][pair + r / 2 * 8], a_tile[row + r % 2 * 8][pair + r / 2 * 8 + 1]);
      for (int r = 0; r < 2; ++r) from_b[i][r] = paired(b_tile[pair + 8 * r][column], b_tile[pair + 8 * r + 1][column]);
    }
    for (int i = 0; i < F * F; ++i) mma(sums[i / F][i % F], from_a[i / F], from_b[i % F]);
    __syncthreads();
  }
  store_sums(sums, c, n);
}
template __global__ void hgemm_scalar<1>(HGEMM_PARAMETERS);
template __global__ void hgemm_scalar<2>(HGEMM_PARAMETERS);

// From here on B is given transposed, and a step's tile has rows of four 16-byte pieces, swizzled against conflicts.
__device__ unsigned swizzled(unsigned row, unsigned piece) { return row * 4 + (piece ^ row / 2 % 4); }

__device__ unsigned shared_address(const uint4* place) { return __cvta_generic_to_shared(place); }

__device__ void load_a(unsigned (&to)[4], const uint4* tile, unsigned row, int k) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(tile + swizzled(row + threadIdx.x % 16, 2 * k + threadIdx.x % 32 / 16))));
}

__device__ void load_b(unsigned (&to)[2], const uint4* tile, unsigned column, int k) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(to[0]), "=r"(to[1])
               : "r"(shared_address(tile + swizzled(column + threadIdx.x % 8, 2 * k + threadIdx.x % 16 / 8))));
}

// One step of a 64 x 64 x 32 tile. B's fragments are loaded for every MMA, and so are A's unless KEEP_A.
template <int KEEP_A>
__device__ void small_step(float (&sums)[2][2][4], const uint4* a_tile, const uint4* b_tile) {
  for (int i = 0; i < 2; ++i) {
    unsigned from_a[2][4], from_b[2];
    for (int j = 0; j < 2; ++j)
      for (int k = 0; k < 2; ++k) {
        if (j == 0 || !KEEP_A) load_a(from_a[k], a_tile, warp_row<2>() + 16 * i, k);
        load_b(from_b, b_tile, warp_column<2>() + 8 * j, k);
        mma(sums[i][j], from_a[k], from_b);
      }
  }
}

// This thread's piece of a tile's first step.
__device__ const uint4* first_piece(const Half* matrix, unsigned first_row, int n) {
  return (const uint4*)&matrix[(first_row + threadIdx.x / 4) * n] + threadIdx.x % 4;
}

template <int KEEP_A>
__global__ void hgemm_ldmatrix(HGEMM_PARAMETERS) {
  __shared__ uint4 a_tile[256], b_tile[256];
  const uint4 *a_piece = first_piece(a, blockIdx.y * 64, n), *b_piece = first_piece(b, blockIdx.x * 64, n);
  unsigned place = swizzled(threadIdx.x / 4, threadIdx.x % 4);
  float sums[2][2][4] = {};
  for (int step = 0; step < n / 32; ++step) {
    a_tile[place] = a_piece[4 * step];
    b_tile[place] = b_piece[4 * step];
    __syncthreads();
    small_step<KEEP_A>(sums, a_tile, b_tile);
    __syncthreads();
  }
  store_sums(sums, c, n);
}
template __global__ void hgemm_ldmatrix<0>(HGEMM_PARAMETERS);
template __global__ void hgemm_ldmatrix<1>(HGEMM_PARAMETERS);

__device__ void copy_async(uint4* to, const uint4* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
}

// A tile of (32 F) x (32 F) x 32 in three stages, filled two steps ahead.
template <int F>
__global__ void __launch_bounds__(256) hgemm_async(HGEMM_PARAMETERS) {
  __shared__ uint4 a_tiles[3][128 * F], b_tiles[3][128 * F];
  const uint4 *a_piece = first_piece(a, blockIdx.y * 32 * F, n), *b_piece = first_piece(b, blockIdx.x * 32 * F, n);
  unsigned place = swizzled(threadIdx.x / 4, threadIdx.x % 4);
  auto fetch = [&](int step) {
    for (int part = 0; part < F / 2; ++part) {
      int offset = part * 8 * n + 4 * min(step, n / 32 - 1);
      copy_async(&a_tiles[step % 3][256 * part + place], a_piece + offset);
      copy_async(&b_tiles[step % 3][256 * part + place], b_piece + offset);
    }
    asm volatile("cp.async.commit_group;");
  };
  float sums[F][F][4] = {};
  fetch(0), fetch(1);
  for (int step = 0; step < n / 32; ++step) {
    asm volatile("cp.async.wait_group 1;");
    __syncthreads();
    fetch(step + 2);
    if constexpr (F == 2) {
      small_step<1>(sums, a_tiles[step % 3], b_tiles[step % 3]);
    } else {
      for (int k = 0; k < 2; ++k) {
        unsigned from_a[F][4], from_b[F][2];
        for (int i = 0; i < F; ++i) load_a(from_a[i], a_tiles[step % 3], warp_row<F>() + 16 * i, k);
        for (int j = 0; j < F; ++j) load_b(from_b[j], b_tiles[step % 3], warp_column<F>() + 8 * j, k);
        for (int i = 0; i < F * F; ++i) mma(sums[i / F][i % F], from_a[i / F], from_b[i % F]);
      }
    }
  }
  store_sums(sums, c, n);
}
template __global__ void hgemm_async<2>(HGEMM_PARAMETERS);
template __global__ void hgemm_async<4>(HGEMM_PARAMETERS);
