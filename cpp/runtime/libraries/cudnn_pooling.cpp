// Pooling is not timed, but programs ask it for the size of its output.
#include <algorithm>

#include "libraries/cudnn.hpp"

namespace roofcast::runtime::cudnn {
namespace {

struct Pooling {
  Numbers window{};
  Numbers padding{};
  Numbers stride{};
};

}  // namespace

ROOFCAST_CUDNN_OBJECT(PoolingDescriptor, Pooling)

ROOFCAST_EXPORT int cudnnSetPoolingNdDescriptor(Pooling* pooling, int /*mode*/, int /*nans*/, int count,
                                                const int* window, const int* padding, const int* stride) {
  if (count < 1 || window == nullptr || padding == nullptr || stride == nullptr ||
      *std::min_element(stride, stride + count) < 1)
    return bad_parameter;
  return answer(pooling, {{window, window + count}, {padding, padding + count}, {stride, stride + count}});
}

ROOFCAST_EXPORT int cudnnSetPooling2dDescriptor(Pooling* pooling, int mode, int nans, int height, int width,
                                                int padding_h, int padding_w, int stride_h, int stride_w) {
  return cudnnSetPoolingNdDescriptor(pooling, mode, nans, 2, std::array{height, width}.data(),
                                     std::array{padding_h, padding_w}.data(), std::array{stride_h, stride_w}.data());
}

ROOFCAST_EXPORT int cudnnGetPoolingNdForwardOutputDim(const Pooling* pooling, const Tensor* image, int count,
                                                      int* sides) {
  if (pooling == nullptr || image == nullptr || sides == nullptr || count != std::ssize(image->sides) ||
      count != std::ssize(pooling->window) + 2)
    return bad_parameter;
  std::ranges::copy(image->sides, sides);
  for (std::size_t i = 0; i < pooling->window.size(); ++i)
    sides[i + 2] =
        static_cast<int>((sides[i + 2] + 2 * pooling->padding[i] - pooling->window[i]) / pooling->stride[i] + 1);
  return success;
}

ROOFCAST_EXPORT int cudnnGetPooling2dForwardOutputDim(const Pooling* pooling, const Tensor* image, int* n, int* c,
                                                      int* h, int* w) {
  std::array<int, 4> sides{};
  const int status = cudnnGetPoolingNdForwardOutputDim(pooling, image, sides.size(), sides.data());
  return status | answer(n, sides[0]) | answer(c, sides[1]) | answer(h, sides[2]) | answer(w, sides[3]);
}

}  // namespace roofcast::runtime::cudnn
