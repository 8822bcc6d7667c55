#include "roofcast/sass/arguments/arguments.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/sass/arguments/accessors.hpp"
#include "roofcast/sass/arguments/names.hpp"
#include "roofcast/sass/arguments/values.hpp"

namespace roofcast::sass {
namespace {

// These limits are the same on every architecture (CUDA C++ Programming Guide, "Compute Capabilities").
constexpr Dim3 largest_grid{0x7fffffff, 65535, 65535};
constexpr Dim3 largest_block{max_block_threads, max_block_threads, 64};

std::string shape_text(const Dim3& shape) { return formatted("{}x{}x{}", shape.x, shape.y, shape.z); }

void check_extents(std::string_view what, const Dim3& shape, const Dim3& largest) {
  const auto within = [](std::int64_t extent, std::int64_t limit) { return extent >= 1 && extent <= limit; };
  if (within(shape.x, largest.x) && within(shape.y, largest.y) && within(shape.z, largest.z)) return;
  fail("a {} of {} cannot launch: its sides must lie between 1 and {}", what, shape_text(shape), shape_text(largest));
}

void check_block(const KernelCode& code, const Dim3& block) {
  check_block_shape(block);
  if (code.required_block && block != *code.required_block) {
    fail("a block of {} cannot launch: {} was compiled for exactly {}", shape_text(block), readable_name(code.name),
         shape_text(*code.required_block));
  }
  if (code.max_threads > 0 && block.count() > code.max_threads) {
    fail("a block of {} threads cannot launch: the launch bounds of {} allow {}", block.count(),
         readable_name(code.name), code.max_threads);
  }
}

BoundLaunch bind_shape(const KernelCode& code, const Launch& launch) {
  const auto block = launch.block ? launch.block : code.required_block;
  if (!launch.grid || !block)
    fail("a compiled kernel needs a grid and a block (--grid and --block, or grid= and block=)");
  if (!launch.params.empty()) {
    fail("'{}': only a description has parameters; a compiled kernel takes arguments, and its source takes macros (-D)",
         launch.params.begin()->first);
  }
  BoundLaunch bound;
  bound.grid = *launch.grid;
  bound.block = *block;
  bound.dynamic_shared_bytes = launch.dynamic_shared_bytes.value_or(0);
  check_extents("grid", bound.grid, largest_grid);
  check_block(code, bound.block);
  if (bound.dynamic_shared_bytes < 0) fail("dynamic shared memory cannot be negative");
  const Dim3& cluster = bound.cluster = code.cluster.value_or(launch.cluster.value_or(Dim3{}));
  check_extents("cluster", cluster, largest_grid);
  if (bound.grid.x % cluster.x != 0 || bound.grid.y % cluster.y != 0 || bound.grid.z % cluster.z != 0) {
    fail("a grid of {} cannot launch: it is no multiple of the cluster, {}", shape_text(bound.grid),
         shape_text(cluster));
  }
  return bound;
}

bool is_pointer(const Parameter& parameter) {
  const std::string_view type = parameter.type;
  return type.ends_with('*') || type.ends_with('&') || type.ends_with("restrict") || type == ".ptr";
}

/// Without a C++ type, the size tells.
bool is_passed_by_address(const ArgumentValue& value, const Parameter& parameter) {
  using Kind = ArgumentValue::Kind;
  if (value.kind != Kind::structure && value.kind != Kind::tensor_map) return false;
  if (is_pointer(parameter)) return true;
  const bool untyped = parameter.type.empty() || parameter.type == ".u64" || parameter.type == ".b64";
  return parameter.bytes == 8 && value.bytes.size() > 8 && (untyped || value.kind == Kind::tensor_map);
}

/// Where the code does not say, the parameter's size and the number's spelling decide.
ScalarType plain_number_type(const Parameter& parameter, std::string_view number) {
  if (const auto declared = declared_scalar_type(parameter.type); declared && declared->bytes == parameter.bytes) {
    return *declared;
  }
  const auto integer = untyped_integer(parameter.bytes);
  if (!integer)
    fail("the parameter is a structure of {} bytes; write its fields, as in {{f32[1024], i32:5}}", parameter.bytes);
  if (is_spelt_as_integer(number)) return *integer;
  if (parameter.bytes < 4) fail("the number needs a type, as in f16:{0} or bf16:{0}", number);
  return scalar_type(parameter.bytes == 4 ? "f32" : "f64");
}

void check_against_type(const ArgumentValue& value, const Parameter& parameter) {
  using Kind = ArgumentValue::Kind;
  if (std::ssize(value.bytes) != parameter.bytes) {
    fail("it has {} bytes{}, but the parameter has {}", value.bytes.size(),
         value.kind == Kind::pointer ? " (a pointer)" : "", parameter.bytes);
  }
  if (value.kind == Kind::structure) return;
  const bool zero = value.bytes.find_first_not_of('\0') == std::string::npos;
  if (is_pointer(parameter) && value.kind != Kind::pointer && !zero) {
    fail("the parameter is a pointer; give a buffer such as f32[1024], or null");
  }
  const auto declared = declared_scalar_type(parameter.type);
  if (!declared) return;
  const bool real = value.kind == Kind::scalar && value.type && value.type->is_real();
  if (real != declared->is_real() || (real && value.type->element != declared->element)) {
    fail("the parameter is {}", declared->name);
  }
}

/// Tells whether a pointer's elements differ from the buffer's in a way that changes their values.
bool changes_values(std::string_view pointer, const ScalarType& given) {
  if (std::ranges::count(pointer, '*') != 1) return false;
  const std::string_view name = before(before(before(pointer, "*"), " const"), " volatile");
  if (name.ends_with('2') || name.ends_with('3') || name.ends_with('4')) {
    // Kernels move packed values in vectors of a wider type, but never in those of a narrower one.
    const std::string_view part = name.substr(0, name.size() - 1);
    const auto component = declared_scalar_type(part.starts_with('u') ? part.substr(1) : part);
    return component && given.bytes > component->bytes;
  }
  const auto pointee = declared_scalar_type(name);
  if (!pointee || name == "char" || name == "unsigned char") return false;  // Such pointers lead to raw bytes.
  if (pointee->bytes != given.bytes) return true;
  if (pointee->is_real()) return pointee->element != given.element;
  return given.is_real() && given.bytes > 2;  // C has no narrow floats, so integers often hold their bits.
}

std::string brief_type(const std::string& type) {
  constexpr std::size_t longest = 48;
  if (type.size() <= longest || !type.ends_with('>')) return type;
  return formatted("{}<...>", trailing_identifier(before(type, "<")));
}

class ArgumentBinder {
 public:
  explicit ArgumentBinder(BoundLaunch& bound) : bound_(bound), reader_(bound.buffers) {}

  void add(const Argument& argument, const Parameter& parameter) {
    const std::string name = parameter.name.empty() ? formatted("arg{}", bound_.parameters.size()) : parameter.name;
    const std::string_view text = trimmed(argument.text);
    ArgumentValue value =
        parse_real(text) ? plain_number(text, parameter) : reader_.read(text, name, argument.contents);
    if (is_passed_by_address(value, parameter)) value = reader_.stored(value, name + " (fields)");
    if (is_packed_accessor(parameter.type) && value.kind == ArgumentValue::Kind::pointer)
      value = packed_accessor(value, parameter.type);
    check_against_type(value, parameter);
    check_elements(value, parameter, name);
    bound_.parameters.push_back(std::move(value.bytes));
  }

  void finish() {
    guessed_.insert(guessed_.end(), reader_.guessed().begin(), reader_.guessed().end());
    if (guessed_.empty()) return;
    bound_.assumptions.push_back(
        formatted("The code does not show every type, so plain numbers were passed as {}; write the type to choose.",
                  joined(guessed_)));
  }

 private:
  ArgumentValue plain_number(std::string_view text, const Parameter& parameter) {
    const ScalarType type = plain_number_type(parameter, text);
    const bool unknown = !is_pointer(parameter) && !declared_scalar_type(parameter.type);
    if (unknown && parse_real(text) != 0.0) guessed_.push_back(formatted("{}:{}", type.name, text));
    return {ArgumentValue::Kind::scalar, encode_scalar(text, type), type.bytes, type};
  }

  void check_elements(const ArgumentValue& value, const Parameter& parameter, const std::string& name) {
    if (value.kind != ArgumentValue::Kind::pointer || !value.type || !is_pointer(parameter)) return;
    if (!changes_values(parameter.type, *value.type)) return;
    if (value.has_values) {
      fail(
          "the buffer holds {} values, which the kernel would misread through its {}; convert them, as with NumPy's "
          "astype",
          value.type->name, parameter.type);
    }
    bound_.assumptions.push_back(
        formatted("{} is given as {} but declared as {}; the kernel reads its bytes as they are.", name,
                  value.type->name, parameter.type));
  }

  BoundLaunch& bound_;
  ArgumentReader reader_;
  std::vector<std::string> guessed_;
};

}  // namespace

BoundLaunch bind(const KernelCode& code, const Launch& launch) {
  BoundLaunch bound = bind_shape(code, launch);
  if (launch.laid_out) {
    bound.parameters = launch.laid_out->parameters;
    bound.buffers = launch.laid_out->buffers;
    bound.variables = launch.laid_out->variables;
    return bound;
  }
  const std::vector<Argument> args = in_parameter_order(launch.args, code.parameters);
  if (args.size() != code.parameters.size()) {
    fail("the kernel has {} parameter{} but was given {} argument{}: {}", code.parameters.size(),
         code.parameters.size() == 1 ? "" : "s", args.size(), args.size() == 1 ? "" : "s", signature(code));
  }
  ArgumentBinder binder(bound);
  for (std::size_t i = 0; i < args.size(); ++i) {
    try {
      binder.add(args[i], code.parameters[i]);
    } catch (const Error& error) {
      fail("argument {} of {}, '{:.80}': {}\n  the kernel is {}", i + 1, args.size(), args[i].text, error.what(),
           signature(code));
    }
  }
  binder.finish();
  return bound;
}

void check_block_shape(const Dim3& block) {
  check_extents("block", block, largest_block);
  if (block.count() > max_block_threads) {
    fail("a block of {} threads cannot launch: the most is {}", block.count(), max_block_threads);
  }
}

std::string signature(const KernelCode& code) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : code.parameters) {
    std::string text = formatted("{} bytes", parameter.bytes);
    const auto scalar = declared_scalar_type(parameter.type);
    if (parameter.type == ".ptr") {
      text = "pointer";
    } else if (parameter.type.starts_with('.')) {
      // PTX's .u64 may be a pointer.
      if (scalar && (scalar->is_real() || scalar->bytes != 8)) text = scalar->name;
    } else if (!parameter.type.empty()) {
      text = scalar || is_pointer(parameter) ? parameter.type : formatted("{} [{}]", brief_type(parameter.type), text);
    }
    parameters.push_back(parameter.name.empty() ? text : formatted("{} {}", text, parameter.name));
  }
  return formatted("{}({})", readable_name(code.name), joined(parameters));
}

}  // namespace roofcast::sass
