#include "roofcast/library/call.hpp"

#include <gtest/gtest.h>

#include "roofcast/base/error.hpp"

namespace roofcast::library {
namespace {

Convolution convolution_of(Fields fields) {
  fields.insert(fields.end(), {{"channels", "8"}, {"filters", "16"}});
  return std::get<Convolution>(call_from("convolution", fields));
}

TEST(Fields, EveryKindComesBackFromItsFields) {
  const std::vector<LibraryCall> calls{
      Gemm{.m = 3, .n = 5, .k = 7, .batch = 2, .dtype = DataType::f16, .b_transposed = true, .f16_sums = true},
      Convolution{.channels = 4, .filters = 8, .image = {1, 9, 9}, .filter = {1, 1, 3}, .stride = {1, 1, 2}},
      Attention{.heads = 8, .key_heads = 2, .queries = 5, .keys = 9, .head_size = 64, .causal = true},
      VectorCall{.operation = VectorOperation::axpy, .elements = 1000},
      Fourier{.size = {1, 30, 64}, .batch = 3, .real = true},
      RandomNumbers{.elements = 10, .generator = Generator::philox, .distribution = Distribution::poisson},
      SparseProduct{.rows = 5, .columns = 6, .nonzeros = 7, .coo = true, .scattered = false}};
  for (const LibraryCall& call : calls) EXPECT_EQ(call_from(kind_of(call), fields_of(call)), call) << name_of(call);
}

TEST(Fields, OneNumberStandsForEverySideOfTheImage) {
  const Convolution flat =
      convolution_of({{"image", "56x56"}, {"filter", "3"}, {"stride", "2"}, {"padding", "1"}, {"dilation", "4"}});
  EXPECT_EQ(flat.filter, (Sides{1, 3, 3}));
  EXPECT_EQ(flat.stride, (Sides{1, 2, 2}));
  EXPECT_EQ(flat.padding, (Sides{0, 1, 1}));
  EXPECT_EQ(flat.dilation, (Sides{1, 4, 4}));
  EXPECT_EQ(convolution_of({{"image", "8x56x56"}, {"filter", "3"}}).filter, (Sides{3, 3, 3}));
}

TEST(Fields, AnImageOfOneNumberHasTheSidesOfTheOtherFields) {
  EXPECT_EQ(convolution_of({{"image", "56"}, {"filter", "3x3"}, {"padding", "1"}}).output(), (Sides{1, 56, 56}));
  EXPECT_EQ(convolution_of({{"image", "56"}, {"filter", "3"}, {"stride", "2"}}).output(), (Sides{1, 1, 27}));
}

TEST(Fields, BadOnesAreRefused) {
  EXPECT_THROW(convolution_of({{"image", "1x2x3x4"}, {"filter", "1"}}), Error);
  EXPECT_THROW(convolution_of({{"image", "8x8"}, {"filter", "9"}}), Error);
  EXPECT_THROW(convolution_of({{"image", "8x8"}, {"filter", ""}}), Error);
  EXPECT_THROW(convolution_of({{"image", "8x8"}}), Error);
}

TEST(Operands, EachPassOfAConvolutionWritesOneAndReadsTheOthers) {
  Convolution call = convolution_of({{"image", "10x10"}, {"filter", "3"}});
  const std::pair<ConvolutionPass, double> written_elements[]{{ConvolutionPass::forward, 16 * 8 * 8},
                                                              {ConvolutionPass::data_gradient, 8 * 10 * 10},
                                                              {ConvolutionPass::filter_gradient, 16 * 8 * 3 * 3}};
  for (const auto& [pass, elements] : written_elements) {
    call.pass = pass;
    double written_bytes = 0;
    for (const Operand& operand : operands_of(call)) {
      EXPECT_NE(operand.read, operand.written);
      written_bytes += operand.written ? operand.bytes : 0;
    }
    EXPECT_EQ(written_bytes, 2 * elements);
  }
}

}  // namespace
}  // namespace roofcast::library
