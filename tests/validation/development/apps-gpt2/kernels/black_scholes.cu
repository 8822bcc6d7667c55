// Prices of European options.
extern "C" __global__ void black_scholes(const REAL* spot, const REAL* strike, const REAL* years, REAL* call, REAL* put) {
  const REAL rate = 0.02, volatility = 0.3;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  REAL s = spot[i], x = strike[i], t = years[i], spread = volatility * sqrt(t);
  REAL d = (log(s / x) + (rate + volatility * volatility / 2) * t) / spread, discounted = x * exp(-rate * t);
  REAL price = s * normcdf(d) - discounted * normcdf(d - spread);
  call[i] = price;
  put[i] = price - s + discounted;
}
