#include "roofcast/base/error.hpp"

#include "bindings.hpp"
#include "roofcast/base/printable.hpp"

namespace roofcast::bindings {

py::str python_text(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void register_error(py::module_& module) {
  static const py::handle error_type = py::exception<Error>(module, "Error").release();
  error_type.attr("__module__") = "roofcast";
  error_type.attr("__doc__") = "What all bad input raises. The message names the cause and the remedy.";
  // Python raises this type too, with names from users' files, so the control codes go when any message is shown.
  error_type.attr("__str__") = py::cpp_function(
      [](const py::object& error) {
        const py::object message = py::handle(PyExc_Exception).attr("__str__")(error);
        return python_text(printable(message.attr("encode")("utf-8", "replace").cast<std::string>()));
      },
      py::is_method(error_type));
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      py::set_error(error_type, python_text(printable(error.what())));
    }
  });
}

}  // namespace roofcast::bindings
