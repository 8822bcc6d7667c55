// Each bond's continuous yield to maturity by Newton's method, and its duration. Coupons are paid twice a year.
extern "C" __global__ void bond_yield(const double* prices, const double* coupons, const int* payment_counts,
                                      double* yields, double* durations, int bonds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= bonds) return;
  double price = prices[i], coupon = coupons[i], yield = coupon, duration = 0;
  int payments = payment_counts[i];
  for (int iteration = 0; iteration < 20; ++iteration) {
    double value = 0, slope = 0;
    for (int k = 1; k <= payments; ++k) {
      double years = 0.5 * k, present = (0.5 * coupon + (k == payments)) * exp(-yield * years);
      value += present, slope += years * present;
    }
    duration = slope / value;
    if (fabs(value - price) < 1e-10) break;
    yield += (value - price) / slope;
  }
  yields[i] = yield, durations[i] = duration;
}
