// Prices a swaption in a one-factor LIBOR market model: a thread evolves the whole forward curve along one path.
extern "C" __global__ void swaption(const REAL* __restrict__ curve, const REAL* __restrict__ volatilities,
                                    const REAL* __restrict__ shocks, REAL* __restrict__ values, int paths, int expiry,
                                    REAL period, REAL strike) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= paths) return;
  REAL rates[RATES], account = 1, root = sqrt(period);
  for (int i = 0; i < RATES; ++i) rates[i] = curve[i];
  for (int step = 0; step < expiry; ++step) {
    REAL shock = root * shocks[size_t(step) * paths + path], drift = 0;
    account *= 1 + period * rates[step];
    for (int i = step + 1; i < RATES; ++i) {
      REAL volatility = volatilities[i - step - 1], scaled = period * volatility;
      drift += scaled * rates[i] / (1 + period * rates[i]);
      rates[i] *= exp(scaled * drift + volatility * (shock - scaled / 2));
    }
  }
  REAL discount = 1, annuity = 0;
  for (int i = expiry; i < RATES; ++i) {
    discount /= 1 + period * rates[i];
    annuity += period * discount;
  }
  values[path] = fmax(1 - discount - strike * annuity, REAL(0)) / account;
}
