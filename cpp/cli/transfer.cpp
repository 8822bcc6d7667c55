#include "copy_options.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/transfer_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct TransferCommand {
  std::optional<std::int64_t> bytes;
  Text card, direction;
  HostOptions host;

  Options options() {
    return Options{Option(bytes, "size", "What is copied, as in 256MiB").required(),
                   {card, "-d,--device", "CARD", "A card, which has its usual link"},
                   {direction, "--direction", "to_device|to_host", "Default: to_device"}} +
           host.options();
  }

  [[nodiscard]] int run(const Output& output) const {
    if (!card && !host.link) fail("give --device or --link");
    const Device device = card ? find_device(*card) : Device{};
    output.print(report_of(transfer(
        host.link ? find_link(*host.link) : link_of(device), static_cast<double>(bytes.value_or(0)),
        parse_copy_direction(direction.value_or("to_device")), parse_host_memory(host.memory.value_or("pinned")))));
    return 0;
  }
};

}  // namespace

Verb transfer_verb() {
  return verb_of<TransferCommand>("transfer", "Estimate a copy between host and device",
                                  {"roofcast transfer 256MiB --device a100",
                                   "roofcast transfer 1GB --link pcie5 --memory pageable --direction to_host"});
}

}  // namespace roofcast::cli
