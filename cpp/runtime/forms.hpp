// Many functions have further *forms*, which take the same arguments: the driver's, and one for per-thread streams.
#pragma once

#include <cstdint>
#include <utility>

#include "record.hpp"

namespace roofcast::runtime {

/// This says by which form the thread's present call came.
struct CallForm {
  bool of_driver = false;  ///< It leaves the runtime's last error and context alone.
  bool needs_context = false;
  bool per_thread = false;  ///< The null stream is the thread's own.
};

inline thread_local CallForm call_form;

/// The driver's own functions use this where they share code with the runtime's.
class InForm {
 public:
  explicit InForm(CallForm form) : outer_(call_form) {
    call_form = {form.of_driver || outer_.of_driver, form.needs_context, form.per_thread || outer_.per_thread};
  }
  ~InForm() { call_form = outer_; }
  InForm(const InForm&) = delete;
  InForm& operator=(const InForm&) = delete;
  InForm(InForm&&) = delete;
  InForm& operator=(InForm&&) = delete;

 private:
  CallForm outer_;
};

/// CUDA's arguments are integers, pointers and structures of those, so handing on enough words hands on any of them.
using Word = std::uint64_t;
#define ROOFCAST_WORDS(type) \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m

/// Defines `form` as a call of `function`, unless another file gives it a body. It serves files that declare neither.
#define ROOFCAST_FORM(form, function, ...)                                                  \
  extern "C" int function(ROOFCAST_WORDS(roofcast::runtime::Word));                         \
  ROOFCAST_EXPORT __attribute__((weak)) int form(ROOFCAST_WORDS(roofcast::runtime::Word)) { \
    const roofcast::runtime::InForm scope({__VA_ARGS__});                                   \
    return function(ROOFCAST_WORDS());                                                      \
  }

}  // namespace roofcast::runtime
