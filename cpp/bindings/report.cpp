#include "roofcast/report/report.hpp"

#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/output_path.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast::bindings {

void register_report(py::module_& module) {
  py::class_<Report>(module, "Report")
      .def("json", &Report::json, without_gil())
      .def("text", [](const Report& report) { return python_text(to_text(report.document())); })
      .def("html", [](const Report& report) { return python_text(to_html(report.document())); });
  module.def("read_report",
             [](const std::string& path, const std::string& kind) { return read_report(path, kind).dump(); });
  module.def("check_output_path", &check_output_path);
  module.def("write_file", &write_file);
  module.def("format_seconds", &format_seconds);
  module.def("format_bytes", &format_bytes);
  module.def("format_amount", &format_amount);
}

}  // namespace roofcast::bindings
