// These three headers are enough for a prediction, with no roofcast.hpp.
#include "roofcast/device/catalog.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/model/predict.hpp"

double seconds_on_a100(const char* path) {
  const roofcast::Device device = roofcast::find_device("a100");
  return roofcast::predict(roofcast::load(path)->workload(device, {}), device).seconds;
}
