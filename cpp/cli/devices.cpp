#include "roofcast/base/format.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/device/device_file.hpp"
#include "roofcast/report/device_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct DevicesCommand {
  Text card;
  bool toml = false;

  Options options() {
    return {{card, "name", "CARD", "A short name, a name as nvidia-smi prints it, or a device file"},
            {toml, "--toml", "Print the card as a device file, to edit"}};
  }

  [[nodiscard]] int run(const Output& output) const {
    if (!toml) {
      output.print(card ? report_of(find_device(*card)) : report_of(built_in_devices()));
      return 0;
    }
    if (!card || output.json) fail("--toml takes one card, and no --json");
    print_text(device_file_text(find_device(*card)));
    return 0;
  }
};

}  // namespace

Verb devices_verb() {
  return verb_of<DevicesCommand>(
      "devices", "List the known cards, or show one card's figures and their sources",
      {"roofcast devices", "roofcast devices 'NVIDIA GeForce RTX 4090'", "roofcast devices a100 --toml"});
}

}  // namespace roofcast::cli
