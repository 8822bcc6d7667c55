// This lets programs that use cuFFT go on. Its transforms are listed as uncounted; see stubs.cpp.
#include "runtime.hpp"

namespace roofcast::runtime {

ROOFCAST_EXPORT int cufftCreate(int* plan) {
  return driver_call([&] { put(plan, 1); });
}
ROOFCAST_ALIAS(cufftPlan1d, cufftCreate);
ROOFCAST_ALIAS(cufftPlan2d, cufftCreate);
ROOFCAST_ALIAS(cufftPlan3d, cufftCreate);
ROOFCAST_ALIAS(cufftPlanMany, cufftCreate);

// A plan needs no work area. The unnamed parameters are its shape.
ROOFCAST_EXPORT int cufftGetSize(int, size_t* bytes) {
  return driver_call([&] { put(bytes, 0); });
}
ROOFCAST_EXPORT int cufftMakePlan1d(int plan, int, int, int, size_t* bytes) { return cufftGetSize(plan, bytes); }
ROOFCAST_ALIAS(cufftMakePlan2d, cufftMakePlan1d);
ROOFCAST_EXPORT int cufftMakePlan3d(int plan, int, int, int, int, size_t* bytes) { return cufftGetSize(plan, bytes); }
ROOFCAST_EXPORT int cufftMakePlanMany(int plan, int, void*, void*, long, long, void*, long, long, int, long,
                                      size_t* bytes) {
  return cufftGetSize(plan, bytes);
}
ROOFCAST_ALIAS(cufftMakePlanMany64, cufftMakePlanMany);
ROOFCAST_EXPORT int cufftXtMakePlanMany(int plan, int, void*, void*, long, long, int, void*, long, long, int, long,
                                        size_t* bytes) {
  return cufftGetSize(plan, bytes);
}

}  // namespace roofcast::runtime
