#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string_view>

namespace roofcast::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

/// Every function that does real work takes this. Its C++ body must not touch Python objects.
using without_gil = py::call_guard<py::gil_scoped_release>;

/// Use this for text from users' files, since pybind11's own conversion throws on what is not UTF-8.
py::str python_text(std::string_view text);

}  // namespace roofcast::bindings
