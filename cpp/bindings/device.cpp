// Binds cards, and the analyses that need nothing else.
#include "bindings.hpp"
#include "roofcast/analysis/occupancy_columns.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/device/device_file.hpp"
#include "roofcast/device/figures.hpp"
#include "roofcast/report/access_view.hpp"
#include "roofcast/report/device_view.hpp"
#include "roofcast/report/latency_view.hpp"
#include "roofcast/report/occupancy_view.hpp"
#include "roofcast/report/roofline_view.hpp"
#include "roofcast/report/transfer_view.hpp"

namespace roofcast::bindings {
namespace {

using BlockSides = std::array<std::int64_t, 3>;

Dim3 block_with(const BlockSides& sides) { return {sides[0], sides[1], sides[2]}; }

/// The Python side made this array, which is contiguous and outlives the call.
template <class Item>
std::span<Item> items_of(const py::buffer& array) {
  const py::buffer_info info = array.request(!std::is_const_v<Item>);
  if (info.itemsize != sizeof(Item)) throw py::type_error("an array has the wrong type");
  return {static_cast<Item*>(info.ptr), static_cast<std::size_t>(info.size)};
}

void fill_occupancies(const Target& target, const std::array<py::buffer, 7>& given,
                      const std::array<py::buffer, 4>& out) {
  const auto column = [&](int position) { return items_of<const std::int64_t>(given[position]); };
  const LaunchColumns launches{column(0), column(1), column(2), column(3), column(4), column(5), column(6)};
  const OccupancyColumns results{items_of<std::int32_t>(out[0]), items_of<std::int32_t>(out[1]),
                                 items_of<std::int32_t>(out[2]), items_of<std::int8_t>(out[3])};
  const py::gil_scoped_release released;
  occupancies(target.architecture, launches, results);
}

/// The amounts are flops, then the bytes of DRAM, L2, L1 and shared memory, then integer, special and all instructions.
constexpr std::size_t roofline_amount_count = 8;

RooflineWork roofline_work_from(std::span<const double> amounts, const std::string& precision) {
  RooflineWork work{.integer_operations = amounts[5],
                    .special_operations = amounts[6],
                    .warp_instructions = amounts[7],
                    .shared_bytes = amounts[4],
                    .l1_bytes = amounts[3],
                    .l2_bytes = amounts[2],
                    .dram_bytes = amounts[1]};
  set_flops(work, precision, amounts[0]);
  return work;
}

/// Returns each row's bound.
std::vector<std::string> fill_rooflines(const Device& device, const py::buffer& rows, const std::string& precision,
                                        std::optional<double> clock_mhz, const std::array<py::buffer, 2>& out) {
  const std::span amounts = items_of<const double>(rows);
  const std::span seconds = items_of<double>(out[0]);
  const std::span attainable = items_of<double>(out[1]);
  const py::gil_scoped_release released;
  std::vector<std::string> bounds(seconds.size());
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    RooflineStudy study =
        study_roofline(device, roofline_work_from(amounts.subspan(row * roofline_amount_count), precision), clock_mhz);
    seconds[row] = study.roofline.seconds;
    attainable[row] = study.attainable_per_second;
    bounds[row] = std::move(study.roofline.bound);
  }
  return bounds;
}

void register_cards(py::module_& module) {
  py::class_<Device>(module, "Device")
      .def("report", [](const Device& device) { return report_of(device); })
      .def("toml", [](const Device& device) { return python_text(device_file_text(device)); })
      .def("with_figure", py::overload_cast<Device, std::string_view, std::string_view>(&with_figure))
      .def(py::pickle([](const Device& device) { return py::bytes(device_file_text(device)); },
                      [](const py::bytes& text) { return parse_device(std::string_view(text), "pickled.toml"); }));
  py::class_<Target>(module, "Target")
      .def(py::init(&find_target))
      .def(py::init(&target_of))
      .def_property_readonly("warp_slots",
                             [](const Target& target) { return target.architecture.threads_per_sm / warp_size; });
  py::class_<Link>(module, "Link").def(py::init(&find_link)).def(py::init(&link_of));
  module.def("find_device", &find_device, without_gil());
  module.def("devices", [] { return report_of(built_in_devices()); }, without_gil());
  module.def("parse_flops", [](const std::string& text) { return parse_quantity(text, Unit::flops); });
}

void register_sm_analyses(py::module_& module) {
  module.attr("block_limit_names") = block_limit_names;
  module.def("thread_count", [](const BlockSides& block) { return thread_count(block_with(block)); });
  module.def("occupancies", &fill_occupancies);
  module.def("occupancy", [](const Target& target, const std::array<std::int64_t, 7>& given) {
    return report_of(study_occupancy(target, {given[0], given[1], given[2], given[3], given[4], given[5], given[6]}));
  });
  module.def("lane_indices", [](std::string index, std::string active, const std::optional<BlockSides>& block,
                                std::int64_t warp, std::map<std::string, double> constants) {
    return lane_indices({std::move(index), std::move(active), block ? std::optional(block_with(*block)) : std::nullopt,
                         warp, std::move(constants)});
  });
  module.def("access", [](const Target* target, const std::string& space, bool store, bool atomic, int width_bytes,
                          std::int64_t offset_bytes, LaneIndices indices) {
    const WarpAccessQuery query{parse_access_space(space), access_direction(store, atomic), width_bytes, offset_bytes,
                                std::move(indices)};
    return report_of(warp_access(query, target != nullptr ? target->card : std::nullopt));
  });
}

void register_rate_analyses(py::module_& module) {
  module.def("latency", [](const Device& device, std::optional<double> warps, double independent, int width_bytes) {
    return report_of(study_latency(device, warps, independent, width_bytes));
  });
  module.def("rooflines", &fill_rooflines);
  module.def("roofline", [](const Device& device, const std::array<double, roofline_amount_count>& amounts,
                            const std::string& precision, std::optional<double> clock_mhz) {
    return report_of(study_roofline(device, roofline_work_from(amounts, precision), clock_mhz, precision));
  });
  module.def("transfer", [](const Link& link, double bytes, const std::string& direction, const std::string& memory) {
    return report_of(transfer(link, bytes, parse_copy_direction(direction), parse_host_memory(memory)));
  });
  module.def("with_copies", [](double kernel_seconds, const Link& link, double to_device_bytes, double to_host_bytes,
                               const std::string& memory, bool overlapped) {
    return report_of(
        with_copies(kernel_seconds, link, {to_device_bytes, to_host_bytes, parse_host_memory(memory), overlapped}));
  });
}

}  // namespace

void register_device(py::module_& module) {
  register_cards(module);
  register_sm_analyses(module);
  register_rate_analyses(module);
}

}  // namespace roofcast::bindings
