// Finance, graphs and databases.
#include <cuda/std/complex>

// A warp prices one call under Heston's model by integrating the characteristic function.
extern "C" __global__ void heston_price(const double* strikes, const double* maturities, double* prices, int count,
                                        int nodes, double step, double spot, double variance, double reversion,
                                        double volatility, double correlation) {
  using Complex = cuda::std::complex<double>;
  const int option = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (option >= count) return;
  const double strike = strikes[option], t = maturities[option], moneyness = log(spot / strike);
  const double v2 = volatility * volatility;
  double sum = 0;
  for (int node = lane; node < nodes; node += 32) {
    const double u = (node + 0.5) * step, norm = u * u + 0.25;
    const Complex b(reversion - 0.5 * correlation * volatility, -correlation * volatility * u);
    const Complex d = sqrt(b * b + v2 * norm), g = (b - d) / (b + d), decay = exp(-d * t);
    const Complex drift = reversion * ((b - d) * t - 2.0 * log((1.0 - g * decay) / (1.0 - g)));
    const Complex start = (b - d) * (1.0 - decay) / (1.0 - g * decay);
    sum += exp(variance / v2 * (drift + start) + Complex(0, u * moneyness)).real() / norm;
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (lane == 0) prices[option] = spot - sqrt(spot * strike) * sum * step / 3.141592653589793;
}

// Each asset's slope against the market over a sliding window; rows are days.
extern "C" __global__ void rolling_beta(const float* __restrict__ returns, const float* __restrict__ market,
                                        float* __restrict__ betas, int assets, int days, int window) {
  const int asset = blockIdx.x * blockDim.x + threadIdx.x;
  if (asset >= assets) return;
  double sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (int day = 0; day < days; ++day) {
    const double x = market[day], y = returns[day * assets + asset];
    sx += x, sy += y, sxx += x * x, sxy += x * y;
    if (day >= window) {
      const double old_x = market[day - window], old_y = returns[(day - window) * assets + asset];
      sx -= old_x, sy -= old_y, sxx -= old_x * old_x, sxy -= old_x * old_y;
    }
    betas[day * assets + asset] = day + 1 < window ? 0.f : (window * sxy - sx * sy) / (window * sxx - sx * sx);
  }
}

// One round: an uncoloured (negative) vertex that outranks its uncoloured neighbours takes the first free colour.
extern "C" __global__ void graph_colouring(const int* offsets, const int* neighbours, const unsigned* ranks,
                                           const int* colours, int* next, int vertices) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  if (me >= vertices) return;
  int colour = colours[me];
  if (colour < 0) {
    const unsigned rank = ranks[me];
    unsigned long long taken = 0;
    bool leads = true;
    for (int edge = offsets[me]; edge < offsets[me + 1]; ++edge) {
      const int other = neighbours[edge], theirs = colours[other];
      if (theirs >= 0)
        taken |= 1ULL << theirs;
      else if (ranks[other] > rank)
        leads = false;
    }
    if (leads) colour = __ffsll(~taken) - 1;
  }
  next[me] = colour;
}

// A warp averages a vertex's neighbours under a running softmax: 4 heads of 32 features.
extern "C" __global__ void graph_attention(const int* offsets, const int* neighbours, const float* source_scores,
                                           const float* target_scores, const float4* __restrict__ features, float4* out,
                                           int vertices) {
  const int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, head = lane / 8;
  if (vertex >= vertices) return;
  const float own = target_scores[vertex * 4 + head];
  float peak = -1e30f, total = 0;
  float4 sum = {0, 0, 0, 0};
  for (int edge = offsets[vertex], end = offsets[vertex + 1]; edge < end; ++edge) {
    const int other = neighbours[edge];
    const float raw = own + source_scores[other * 4 + head], score = raw > 0 ? raw : 0.2f * raw;
    const float top = fmaxf(peak, score), keep = __expf(peak - top), w = __expf(score - top);
    const float4 f = features[other * 32 + lane];
    sum = {sum.x * keep + w * f.x, sum.y * keep + w * f.y, sum.z * keep + w * f.z, sum.w * keep + w * f.w};
    total = total * keep + w;
    peak = top;
  }
  const float scale = 1 / total;
  out[vertex * 32 + lane] = {sum.x * scale, sum.y * scale, sum.z * scale, sum.w * scale};
}

// SUM(price * discount) over the rows that pass three predicates, each column read only if needed.
extern "C" __global__ void revenue_query(const int* dates, const int* discounts, const int* quantities,
                                         const long long* prices, unsigned long long* revenue, int rows, int from,
                                         int until, int least_discount, int most_quantity) {
  __shared__ long long partial[32];
  long long sum = 0;
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x)
    if (dates[row] >= from && dates[row] < until && discounts[row] >= least_discount &&
        quantities[row] <= most_quantity)
      sum += prices[row] * discounts[row];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < blockDim.x / 32; ++warp) sum += partial[warp];
    atomicAdd(revenue, sum);
  }
}

// Turns "YYYY-MM-DD hh:mm:ss" at the start of each record into Unix seconds and a validity bit.
extern "C" __global__ void parse_timestamps(const unsigned char* __restrict__ text, long long* seconds, unsigned* valid,
                                            int rows, int record_bytes) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  bool good = row < rows;
  if (good) {
    const unsigned char* record = text + size_t(row) * record_bytes;
    const auto number = [&](int at, int digits) {
      int value = 0;
      for (int i = 0; i < digits; ++i) {
        const unsigned digit = record[at + i] - '0';
        good &= digit < 10;
        value = value * 10 + digit;
      }
      return value;
    };
    const int year = number(0, 4), month = number(5, 2), day = number(8, 2);
    const int hour = number(11, 2), minute = number(14, 2), second = number(17, 2);
    good &= month >= 1 && month <= 12 && day >= 1 && day <= 31 && hour < 24 && minute < 60 && second < 60;
    const int y = year - (month < 3), since_march = (month + 9) % 12;
    const int days = 365 * y + y / 4 - y / 100 + y / 400 + (153 * since_march + 2) / 5 + day - 719469;
    seconds[row] = 86400LL * days + 3600 * hour + 60 * minute + second;
  }
  const unsigned mask = __ballot_sync(~0u, good);
  if (row < rows && threadIdx.x % 32 == 0) valid[row / 32] = mask;
}

// Refines a spatial join by counting edge crossings for each point's candidate polygon.
extern "C" __global__ void point_in_polygon(const double2* points, const int* candidates, const int* offsets,
                                            const double2* __restrict__ corners, unsigned char* inside, int count) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  if (me >= count) return;
  const double2 p = points[me];
  const int polygon = candidates[me], end = offsets[polygon + 1];
  double2 a = corners[end - 1];
  bool odd = false;
  for (int i = offsets[polygon]; i < end; ++i) {
    const double2 b = corners[i];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y)) odd = !odd;
    a = b;
  }
  inside[me] = odd;
}
