// The Coulomb matrix of a Hartree-Fock step over s-type Gaussians. A pair of primitives is a centre and an exponent,
// with a weight that holds its overlap factor and, for kets, the density. Each row of blocks sums a slice of the kets.
struct __align__(16) Pair {
  REAL x, y, z, exponent;
};

extern "C" __global__ void electron_repulsion(const Pair* __restrict__ bras, const Pair* __restrict__ kets,
                                              const REAL* __restrict__ bra_weights,
                                              const REAL* __restrict__ ket_weights, REAL* coulomb, int count, int slice,
                                              REAL threshold) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  Pair bra = bras[index];
  REAL bra_weight = bra_weights[index], sum = 0;
  for (int j = blockIdx.y * slice; j < (blockIdx.y + 1) * slice; ++j) {
    REAL weight = bra_weight * ket_weights[j];
    if (fabs(weight) < threshold) continue;
    Pair ket = kets[j];
    REAL dx = bra.x - ket.x, dy = bra.y - ket.y, dz = bra.z - ket.z;
    REAL product = bra.exponent * ket.exponent, scale = rsqrt(bra.exponent + ket.exponent);
    REAL t = product * scale * scale * (dx * dx + dy * dy + dz * dz), boys = 1 - t / 3;
    if (t > REAL(1e-6)) {
      REAL inverse_root = rsqrt(t);
      boys = REAL(0.886226925452758) * inverse_root;
      if (t < 34) boys *= erf(t * inverse_root);
    }
    sum += weight * scale / product * boys;
  }
  atomicAdd(&coulomb[index], REAL(34.986836655249725) * sum);
}
