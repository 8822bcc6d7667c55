#include "roofcast/traffic/competition.hpp"

#include <cmath>

namespace roofcast {

std::vector<double> resident_shares(const std::vector<Demand>& demands, double streamed_bytes, double capacity_bytes) {
  constexpr int halvings = 32;
  std::vector<double> shares(demands.size());
  double low_log_stay = -40;
  double high_log_stay = 40;
  for (int i = 0; i < halvings; ++i) {
    const double log_stay = (low_log_stay + high_log_stay) / 2;
    const double stay = std::exp(log_stay);
    double held_bytes = streamed_bytes * stay;
    for (std::size_t index = 0; index < demands.size(); ++index) {
      shares[index] = -std::expm1(-stay * demands[index].drawn_bytes / demands[index].region_bytes);
      held_bytes += shares[index] * demands[index].region_bytes;
    }
    (held_bytes > capacity_bytes ? high_log_stay : low_log_stay) = log_stay;
  }
  return shares;
}

}  // namespace roofcast
