// This uses each part of the installed library once, on the transpose kernel whose path it is given.
#include <cstdio>
#include <roofcast/roofcast.hpp>

double seconds_on_a100(const char* path);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const roofcast::Device device = roofcast::find_device("a100");
  const roofcast::Scenario scenario =
      roofcast::make_scenario(roofcast::load(argv[1]), device, {.params = {{"PAD", 0}}}, {});
  const roofcast::Prediction prediction = roofcast::predict(scenario.workload, device);
  std::printf("%g s, limited by %s\n", prediction.seconds, prediction.bottleneck.c_str());

  const bool advised = !roofcast::advise(scenario).items.empty();
  const int blocks = roofcast::occupancy(device.architecture, 256, {.registers = 64}).blocks_per_sm;
  const roofcast::Sweep sweep = roofcast::sweep({scenario.kernel, device}, {{"PAD", {0, 1}}});
  const roofcast::Job job = roofcast::parse_launch_file("version = 1\n[[step]]\nmemset = '1GiB'", "job.toml");
  const bool works = advised && blocks == 4 && sweep.outcomes[1].seconds < sweep.outcomes[0].seconds &&
                     roofcast::total(job, device).memory.fits == true && seconds_on_a100(argv[1]) > 0;
  return works ? 0 : 1;
}
