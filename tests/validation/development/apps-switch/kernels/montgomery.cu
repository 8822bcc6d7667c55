// Raises numbers of LIMBS words, in Montgomery form, to a public power, as in checking signatures. A thread has one.
struct Number {
  unsigned limbs[LIMBS];
};

__device__ __forceinline__ Number product(const Number& a, const Number& b, const Number& modulus, unsigned inverse) {
  unsigned t[LIMBS + 2] = {};
#pragma unroll
  for (int i = 0; i < LIMBS; ++i) {
    unsigned long long sum = 0;
#pragma unroll
    for (int j = 0; j < LIMBS; ++j) t[j] = sum = 1ull * a.limbs[j] * b.limbs[i] + t[j] + (sum >> 32);
    t[LIMBS] = sum = t[LIMBS] + (sum >> 32);
    t[LIMBS + 1] = sum >> 32;
    unsigned factor = t[0] * inverse;
    sum = 1ull * factor * modulus.limbs[0] + t[0];
#pragma unroll
    for (int j = 1; j < LIMBS; ++j) t[j - 1] = sum = 1ull * factor * modulus.limbs[j] + t[j] + (sum >> 32);
    t[LIMBS - 1] = sum = t[LIMBS] + (sum >> 32);
    t[LIMBS] = t[LIMBS + 1] + (sum >> 32);
  }
  Number result;
  long long difference = 0;
#pragma unroll
  for (int j = 0; j < LIMBS; ++j) result.limbs[j] = difference = (difference >> 32) + t[j] - modulus.limbs[j];
  bool below = (difference >> 32) + t[LIMBS] < 0;
#pragma unroll
  for (int j = 0; j < LIMBS; ++j) result.limbs[j] = below ? t[j] : result.limbs[j];
  return result;
}

extern "C" __global__ void montgomery(const Number* bases, const Number* moduli, Number* powers,
                                      unsigned long long exponent) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  Number base = bases[index], modulus = moduli[index];
  modulus.limbs[0] |= 1;  // odd, of full length, and above the base
  modulus.limbs[LIMBS - 1] |= 1u << 31;
  base.limbs[LIMBS - 1] &= ~0u >> 1;
  unsigned inverse = modulus.limbs[0];
  for (int i = 0; i < 4; ++i) inverse *= 2 - modulus.limbs[0] * inverse;
  Number power = base;
  for (int bit = 62 - __clzll(exponent); bit >= 0; --bit) {
    power = product(power, power, modulus, -inverse);
    if (exponent >> bit & 1) power = product(power, base, modulus, -inverse);
  }
  powers[index] = power;
}
