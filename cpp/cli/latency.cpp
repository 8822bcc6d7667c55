#include "common_options.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/latency_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct LatencyCommand {
  std::string card;
  std::optional<double> warps, independent;
  std::optional<int> width_bytes;

  Options options() {
    return {device_option(card),
            {warps, Unit::none, "--warps", "COUNT", "Resident per SM. Default: as many as it holds"},
            {independent, Unit::none, "--independent", "COUNT", "Loads or FMAs that a warp has in flight. Default: 1"},
            {width_bytes, "-w,--width", "BYTES", "What a lane loads at once. Default: 4"}};
  }

  [[nodiscard]] int run(const Output& output) const {
    output.print(
        report_of(study_latency(find_device(card), warps, independent.value_or(1), width_bytes.value_or(bank_bytes))));
    return 0;
  }
};

}  // namespace

Verb latency_verb() {
  return verb_of<LatencyCommand>("latency",
                                 "Show how many warps hide each level's latency, and the rate that yours reach",
                                 {"roofcast latency --device a100 --warps 16 --independent 4"});
}

}  // namespace roofcast::cli
