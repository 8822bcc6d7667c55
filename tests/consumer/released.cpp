#include "roofcast/device/catalog.hpp"
#include "roofcast/kernel/load.hpp"
#include "roofcast/model/predict.hpp"
#include "roofcast/report/prediction_view.hpp"
#include "roofcast/toolchain/names.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const roofcast::Device device = roofcast::find_device("a100");
  const roofcast::Workload workload = roofcast::load(argv[1])->workload(device, {});
  const roofcast::Prediction prediction = roofcast::predict(workload, device);
  return roofcast::report_of(prediction).json().empty() || roofcast::short_name("k") != "k" ? 1 : 0;
}
