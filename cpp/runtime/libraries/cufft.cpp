// This is cuFFT. Every way to make a plan leads to make_plan.
#include <map>

#include "libraries/numbers.hpp"
#include "memory.hpp"
#include "roofcast/library/sizes.hpp"
#include "roofcast/library/workspace.hpp"

namespace roofcast::runtime::cufft {
namespace {

using library::Number;
using Long = long long;

// These are values of cufftResult.
constexpr int success = 0, invalid_plan = 1, allocation_failed = 2, invalid_type = 3, invalid_value = 4,
              execution_failed = 6, invalid_size = 8;
// These are values of cufftType, to which double precision adds a bit.
constexpr int complex_to_complex = 0x29, real_to_complex = 0x2a, complex_to_real = 0x2c, in_double = 0x40;
constexpr int forward = -1, inverse = 1;
constexpr std::array claimed_version{12, 0, 0};

/// This says where a plan's input or output lies.
struct Layout {
  int type = complex_f32;
  std::optional<library::Sides> stored_sides{};  ///< Without them it is packed, and the next two do not count.
  Long step = 1;
  Long distance = 0;
};

struct Plan {
  library::Fourier call{.batch = 0};  ///< It has no batch until it is made.
  Layout input{};
  Layout output{};
  void* stream = nullptr;
  bool allocates = true;
  Address work_area = 0;
};

struct Plans {
  std::map<int, Plan> all;
  int made = 0;
};

/// Returns the action's status.
int with_plan(int handle, const auto& action) {
  int status = invalid_plan;
  const int failure = driver_call([&] {
    auto& all = lasting<Plans>().all;
    if (const auto found = all.find(handle); found != all.end()) status = action(found->second);
  });
  return failure == 0                                         ? status
         : failure == static_cast<int>(Status::out_of_memory) ? allocation_failed
                                                              : execution_failed;
}

/// The program may have reset the device since.
void release_work_area(Plan& plan) {
  const Address address = std::exchange(plan.work_area, 0);
  if (address != 0 && allocation_at(address) != nullptr) release(address);
}

template <class Size>
std::optional<library::Sides> sides_at(const Size* sides, int rank) {
  library::Sides all{1, 1, 1};
  if (sides == nullptr || rank < 1 || rank > std::ssize(all)) return std::nullopt;
  std::copy_n(sides, rank, all.end() - rank);
  return all;
}

int make_plan(Plan& plan, const std::optional<library::Sides>& size, Layout input, Layout output, Long batch,
              size_t* work_bytes) {
  constexpr double most_points = 0x1p40;
  if (!size || std::ranges::min(*size) < 1 || batch < 1 ||
      std::max<Long>(std::ranges::max(*size), batch) > library::most_side ||
      library::product(library::volume(*size), batch) > most_points)
    return invalid_size;
  const Number from = number_of(input.type), to = number_of(output.type), wider = is_complex(from) ? from : to;
  if (!is_complex(wider)) return invalid_type;
  if (!input.stored_sides || !output.stored_sides) input = {input.type}, output = {output.type};
  if (input.step < 1 || output.step < 1) return invalid_value;
  using enum library::DataType;
  plan.call = {*size, batch,
               wider == Number::c64   ? f64
               : wider == Number::c32 ? f32
                                      : f16,
               from != to, !is_complex(to)};
  plan.input = input, plan.output = output;
  const size_t bytes = library::workspace_bytes(plan.call);
  put_if_wanted(work_bytes, bytes);
  release_work_area(plan);
  if (plan.allocates && bytes > 0) plan.work_area = allocate(bytes, Allocation::Kind::device);
  return success;
}

template <class Size>
int make_typed_plan(Plan& plan, int rank, const Size* size, const Size* input_sides, Size input_step,
                    Size input_distance, const Size* output_sides, Size output_step, Size output_distance, int type,
                    Size batch, size_t* work_bytes) {
  const int kind = type & ~in_double, real = kind == type ? real_f32 : real_f64,
            complex = kind == type ? complex_f32 : complex_f64;
  if (kind != complex_to_complex && kind != real_to_complex && kind != complex_to_real) return invalid_type;
  return make_plan(
      plan, sides_at(size, rank),
      {kind == real_to_complex ? real : complex, sides_at(input_sides, rank), input_step, input_distance},
      {kind == complex_to_real ? real : complex, sides_at(output_sides, rank), output_step, output_distance}, batch,
      work_bytes);
}

/// Real numbers that are transformed in place have their rows padded to hold the complex ones.
library::Planes planes_of(const library::Fourier& call, const Layout& layout, Data data, bool in_place) {
  const Number type = number_of(layout.type);
  const auto [depth, height, width] = call.size;
  const std::int64_t half = width / 2 + 1, length = call.real && is_complex(type) ? half : width;
  const library::Sides stored =
      layout.stored_sides.value_or(library::Sides{depth, height, in_place && !is_complex(type) ? 2 * half : length});
  const std::int64_t plane_columns = depth > 1 ? std::max(stored[1], height) : height;
  return {{address_of(data), type, length, (depth - 1) * plane_columns + height, call.batch, layout.step,
           layout.step * stored[2], layout.stored_sides ? layout.distance : depth * height * stored[2]},
          plane_columns};
}

/// `input_type` is a cudaDataType_t, or -1 for whichever the plan has.
int execute(int handle, Data input, Data output, int direction, int input_type, int output_type) {
  return with_plan(handle, [&](const Plan& plan) {
    library::Fourier call = plan.call;
    if (call.batch == 0) return invalid_plan;
    if (input_type >= 0 && (input_type != plan.input.type || output_type != plan.output.type)) return invalid_type;
    if (input == nullptr || output == nullptr || (!call.real && direction != forward && direction != inverse))
      return invalid_value;
    if (!call.real) call.inverse = direction == inverse;
    const library::Transform transform{planes_of(call, plan.input, input, input == output),
                                       planes_of(call, plan.output, output, input == output), call.size, call.inverse};
    return record_call(call, {input, output}, plan.stream, transform) ? success : execution_failed;
  });
}

}  // namespace

ROOFCAST_EXPORT int cufftCreate(int* handle) {
  auto& plans = lasting<Plans>();
  return driver_call([&] { put(handle, ++plans.made), plans.all[*handle] = {}; }) == 0 ? success : invalid_value;
}
ROOFCAST_EXPORT int cufftDestroy(int handle) {
  return with_plan(handle,
                   [&](Plan& plan) { return release_work_area(plan), lasting<Plans>().all.erase(handle), success; });
}
ROOFCAST_EXPORT int cufftSetStream(int handle, void* stream) {
  return with_plan(handle, [&](Plan& plan) { return plan.stream = stream, success; });
}
ROOFCAST_EXPORT int cufftSetAutoAllocation(int handle, int allocates) {
  return with_plan(handle, [&](Plan& plan) { return plan.allocates = allocates != 0, success; });
}
ROOFCAST_EXPORT int cufftSetWorkArea(int handle) {
  return with_plan(handle, [](Plan& plan) { return release_work_area(plan), success; });
}
ROOFCAST_EXPORT int cufftGetSize(int handle, size_t* bytes) {
  return with_plan(handle, [&](const Plan& plan) { return put(bytes, library::workspace_bytes(plan.call)), success; });
}
ROOFCAST_EXPORT int cufftGetVersion(int* version) {
  return version == nullptr ? invalid_value : (*version = claimed_version[0] * 1000, success);
}
ROOFCAST_EXPORT int cufftGetProperty(int part, int* value) {
  return put_version_part(part, value, claimed_version) ? success : invalid_value;
}

// Each shape has a function that makes a plan, and one that only tells the size of its work area.
#define ROOFCAST_PLANNING(maker, sizer, parameters, making)                            \
  ROOFCAST_EXPORT int maker(int handle, ROOFCAST_UNPACKED parameters, size_t* bytes) { \
    return with_plan(handle, [&](Plan& plan) { return making; });                      \
  }                                                                                    \
  ROOFCAST_EXPORT int sizer(int, ROOFCAST_UNPACKED parameters, size_t* bytes) {        \
    Plan plan{.allocates = false};                                                     \
    return making;                                                                     \
  }
// The older ones also have one that creates the handle too, and one that needs none.
#define ROOFCAST_OLDER_PLANNING(shape, parameters, arguments, making)                                        \
  ROOFCAST_PLANNING(cufftMakePlan##shape, cufftGetSize##shape, parameters, making)                           \
  ROOFCAST_EXPORT int cufftPlan##shape(int* handle, ROOFCAST_UNPACKED parameters) {                          \
    const int status = cufftCreate(handle);                                                                  \
    return status != success ? status : cufftMakePlan##shape(*handle, ROOFCAST_UNPACKED arguments, nullptr); \
  }                                                                                                          \
  ROOFCAST_EXPORT int cufftEstimate##shape(ROOFCAST_UNPACKED parameters, size_t* bytes) {                    \
    return cufftGetSize##shape(0, ROOFCAST_UNPACKED arguments, bytes);                                       \
  }
#define ROOFCAST_UNPACKED(...) __VA_ARGS__
#define ROOFCAST_PACKED_PLAN(rank, batch, ...) \
  make_typed_plan<int>(plan, rank, std::array{__VA_ARGS__}.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch, bytes)
#define ROOFCAST_MANY_PARAMETERS(Size)                                                                         \
  (int rank, const Size* size, const Size* in, Size in_step, Size in_distance, const Size* out, Size out_step, \
   Size out_distance, int type, Size batch)
#define ROOFCAST_MANY_PLANS \
  make_typed_plan(plan, rank, size, in, in_step, in_distance, out, out_step, out_distance, type, batch, bytes)

ROOFCAST_OLDER_PLANNING(1d, (int x, int type, int batch), (x, type, batch), ROOFCAST_PACKED_PLAN(1, batch, x))
ROOFCAST_OLDER_PLANNING(2d, (int x, int y, int type), (x, y, type), ROOFCAST_PACKED_PLAN(2, 1, x, y))
ROOFCAST_OLDER_PLANNING(3d, (int x, int y, int z, int type), (x, y, z, type), ROOFCAST_PACKED_PLAN(3, 1, x, y, z))
ROOFCAST_OLDER_PLANNING(Many, ROOFCAST_MANY_PARAMETERS(int),
                        (rank, size, in, in_step, in_distance, out, out_step, out_distance, type, batch),
                        ROOFCAST_MANY_PLANS)
ROOFCAST_PLANNING(cufftMakePlanMany64, cufftGetSizeMany64, ROOFCAST_MANY_PARAMETERS(Long), ROOFCAST_MANY_PLANS)
ROOFCAST_PLANNING(cufftXtMakePlanMany, cufftXtGetSizeMany,
                  (int rank, const Long* size, const Long* in, Long in_step, Long in_distance, int in_type,
                   const Long* out, Long out_step, Long out_distance, int out_type, Long batch),
                  make_plan(plan, sides_at(size, rank), {in_type, sides_at(in, rank), in_step, in_distance},
                            {out_type, sides_at(out, rank), out_step, out_distance}, batch, bytes))

#define ROOFCAST_EXECUTION(name, input_type, output_type)                        \
  ROOFCAST_EXPORT int name(int handle, Data input, Data output, int direction) { \
    return execute(handle, input, output, direction, input_type, output_type);   \
  }
// Real transforms are given no direction, and none is read.
ROOFCAST_EXECUTION(cufftExecC2C, complex_f32, complex_f32)
ROOFCAST_EXECUTION(cufftExecR2C, real_f32, complex_f32)
ROOFCAST_EXECUTION(cufftExecC2R, complex_f32, real_f32)
ROOFCAST_EXECUTION(cufftExecZ2Z, complex_f64, complex_f64)
ROOFCAST_EXECUTION(cufftExecD2Z, real_f64, complex_f64)
ROOFCAST_EXECUTION(cufftExecZ2D, complex_f64, real_f64)
ROOFCAST_EXECUTION(cufftXtExec, -1, -1)

}  // namespace roofcast::runtime::cufft
