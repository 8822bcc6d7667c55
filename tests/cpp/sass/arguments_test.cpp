#include "roofcast/sass/arguments/arguments.hpp"

#include <array>
#include <cstring>

#include "support/errors.hpp"

namespace roofcast::sass {
namespace {

BoundLaunch bound_to(int bytes, const std::string& type, Argument argument) {
  KernelCode code;
  code.name = "k";
  code.parameters = {{0x210, bytes, "x", type}};
  return bind(code, {.grid = Dim3{}, .block = Dim3{32}, .args = {std::move(argument)}});
}

template <class Field>
Field field_at(const BoundLaunch& launch, std::size_t offset = 0) {
  Field value{};
  std::memcpy(&value, launch.parameters.at(0).substr(offset, sizeof value).data(), sizeof value);
  return value;
}

testing::AssertionResult argument_fails(int bytes, const std::string& type, const std::string& text,
                                        std::string_view why) {
  return fails_with(why, [&] { bound_to(bytes, type, {text}); });
}

TEST(Arguments, PlainNumbersTakeTheDeclaredType) {
  EXPECT_EQ(field_at<float>(bound_to(4, "float", {"2"})), 2.0F);
  EXPECT_EQ(field_at<float>(bound_to(4, ".f32", {"0.1"})), 0.1F);
  EXPECT_EQ(field_at<int>(bound_to(4, "int", {"1e6"})), 1000000);
  EXPECT_EQ(field_at<int>(bound_to(4, ".u32", {"-3"})), -3);
  EXPECT_EQ(field_at<std::uint64_t>(bound_to(8, "unsigned long", {"18446744073709551615"})), ~std::uint64_t{0});
  EXPECT_EQ(field_at<std::uint16_t>(bound_to(2, "__half", {"-1.5"})), 0xbe00);
  EXPECT_EQ(field_at<std::uint16_t>(bound_to(2, "c10::BFloat16", {"1"})), 0x3f80);
  EXPECT_TRUE(bound_to(4, "int", {"7"}).assumptions.empty());
}

TEST(Arguments, WithoutTypesTheSpellingDecidesAndIsReported) {
  EXPECT_EQ(field_at<int>(bound_to(4, "", {"2"})), 2);
  EXPECT_EQ(field_at<double>(bound_to(8, "", {"2.0"})), 2.0);
  EXPECT_NE(bound_to(4, "", {"2"}).assumptions.at(0).find("i32:2"), std::string::npos);
  EXPECT_TRUE(argument_fails(2, "", "0.5", "f16:0.5 or bf16:0.5"));
}

TEST(Arguments, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(argument_fails(4, "int", "2147483648", "does not fit i32"));
  EXPECT_TRUE(argument_fails(4, "unsigned int", "-1", "does not fit u32"));
  EXPECT_TRUE(argument_fails(4, "int", "0.5", "not a whole number"));
  EXPECT_TRUE(argument_fails(4, "float", "1e39", "does not fit f32"));
  EXPECT_TRUE(argument_fails(4, "float", "f32:nan", "not a finite number"));
  EXPECT_TRUE(argument_fails(4, "float", "i32:2", "the parameter is f32"));
  EXPECT_TRUE(argument_fails(8, "long", "i32:2", "it has 4 bytes, but the parameter has 8"));
  EXPECT_TRUE(argument_fails(8, "float*", "4096", "is a pointer"));
  EXPECT_TRUE(argument_fails(4, "int", "f32[4]", "the kernel is k(int x)"));
}

TEST(Arguments, RefusesBadBuffers) {
  for (const char* text :
       {"f32[0]", "f32[-1]", "f32[1.5]", "f32[]", "f32[4", "f33[4]", "f32[1e6x1e6]", "f32[4]x", "f32[4]:data",
        "i32[4]:random(0)", "u8[4]:random(257)", "i32[4]:uniform(1)", "i8[200]:ramp(0,1)", "f32[4]:linear",
        "f32[4x4]:strides(1)", "f32[4]:const(1))", "inf", ""}) {
    EXPECT_TRUE(argument_fails(8, "float*", text, "argument 1 of 1")) << text;
  }
}

TEST(Arguments, BuffersHaveSizesNamesAndContents) {
  const BoundLaunch launch = bound_to(8, "int const*", {"i32[64x32]:random(10)"});
  EXPECT_EQ(field_at<std::uint64_t>(launch), buffer_address(0));
  EXPECT_EQ(launch.buffers.at(0).buffer.bytes, 8192);
  EXPECT_EQ(launch.buffers.at(0).buffer.name, "x");
  EXPECT_EQ(launch.buffers.at(0).contents.high, 10);
  EXPECT_EQ(bound_to(8, "", {"BF16[4x4]:strides(1,8)"}).buffers.at(0).buffer.bytes, 56);
  EXPECT_EQ(bound_to(8, "", {"rows=i64[9]:ramp(0,4)"}).buffers.at(0).buffer.name, "rows");
  EXPECT_EQ(field_at<std::uint64_t>(bound_to(8, "float*", {"null"})), 0);
  EXPECT_EQ(bound_to(8, "long*", {"i32[4]"}).assumptions.size(), 1);
}

TEST(Arguments, StatedValuesMustHaveThePointersType) {
  using Cases = std::vector<std::pair<std::string, std::string>>;
  for (const auto& [pointer, element] : Cases{{"int const*", "i64"},
                                              {"int volatile*", "f32"},
                                              {"float*", "f64"},
                                              {"bool*", "i32"},
                                              {"__half*", "bf16"},
                                              {"uint2*", "i64"}}) {
    EXPECT_TRUE(argument_fails(8, pointer, element + "[4]:const(1)", "would misread")) << pointer;
  }
  for (const auto& [pointer, element] : Cases{{"int*", "u32"},
                                              {"void*", "f64"},
                                              {"char*", "i32"},
                                              {"float4*", "f16"},
                                              {"unsigned short*", "bf16"},
                                              {"float**", "u64"}}) {
    EXPECT_TRUE(bound_to(8, pointer, {element + "[4]:const(1)"}).assumptions.empty()) << pointer;
  }
}

TEST(Arguments, ANameNeverLeavesTheOrderInDoubt) {
  KernelCode code;
  const auto bound = [&](const char* first, const char* second, const char* third) {
    return bind(code, {.grid = Dim3{}, .block = Dim3{32}, .args = {{first}, {second}, {third}}}).parameters;
  };
  code.parameters = {{0, 8, "x", "float*"}, {8, 4, "n", "int"}, {12, 4, "m", "int"}};
  const auto in_order = bound("f32[4]", "1", "2");
  EXPECT_EQ(bound("m=2", "f32[4]", "n=1"), in_order);
  EXPECT_EQ(bound("label=f32[4]", "n=1", "m=2"), in_order);
  EXPECT_TRUE(fails_with("no parameter 'label'", [&] { bound("label=f32[4]", "m=2", "n=1"); }));
  EXPECT_TRUE(fails_with("no parameter 'mm'", [&] { bound("f32[4]", "mm=2", "1"); }));
  for (Parameter& parameter : code.parameters) parameter.name.clear();
  EXPECT_EQ(bound("label=f32[4]", "1", "2"), in_order);
  EXPECT_TRUE(fails_with("does not show its parameters' names", [&] { bound("f32[4]", "m=i32:2", "n=1"); }));
}

TEST(Arguments, AnOffsetMovesThePointerAndTheContents) {
  const BoundLaunch launch = bound_to(8, "", {"u8[2]:data:offset(3)", {std::make_shared<std::string>("ab")}});
  EXPECT_EQ(field_at<std::uint64_t>(launch), buffer_address(0) + 3);
  EXPECT_EQ(*launch.buffers.at(0).contents.bytes, std::string("\0\0\0ab", 5));
}

TEST(Arguments, TexturesAndTensorMaps) {
  const BoundLaunch texture = bound_to(8, "unsigned long long", {"tex[64x8]:linear:u8x4"});
  EXPECT_EQ(field_at<std::uint64_t>(texture), texture_handle(0));
  EXPECT_EQ(texture.buffers.at(0).buffer.pitch_bytes, 256);
  EXPECT_TRUE(texture.buffers.at(0).filtered);
  const TensorMap map = bound_to(128, "CUtensorMap_st", {"f16[512x256]:box(128x64)"}).buffers.at(0).tensor_map;
  EXPECT_EQ(map.box, (std::vector<std::int64_t>{64, 128}));
  EXPECT_EQ(map.strides_bytes, (std::vector<std::int64_t>{2, 512}));
}

TEST(Arguments, StructuresAreLaidOutAsInC) {
  const BoundLaunch launch = bound_to(48, "S", {"{u8:1, a=f32[4], {i16:2, f64:3}, i32:{4, 5}, a}"});
  EXPECT_EQ(field_at<std::uint64_t>(launch, 8), buffer_address(0));
  EXPECT_EQ(field_at<double>(launch, 24), 3.0);
  EXPECT_EQ(field_at<int>(launch, 36), 5);
  EXPECT_EQ(field_at<std::uint64_t>(launch, 40), buffer_address(0));
  EXPECT_TRUE(argument_fails(24, "S", "{f32[4], i32:1}", "it has 16 bytes, but the parameter has 24"));
  EXPECT_TRUE(argument_fails(1, "S", std::string(99, '{') + std::string(99, '}'), "nested"));
}

TEST(Arguments, APackedAccessorTakesATensor) {
  const std::string type = "at::GenericPackedTensorAccessor<c10::BFloat16, 2ul, at::RestrictPtrTraits, int>";
  const BoundLaunch launch = bound_to(24, type, {"bf16[3x5]:strides(1,3)"});
  EXPECT_EQ((field_at<std::array<int, 4>>(launch, 8)), (std::array{3, 5, 1, 3}));
  EXPECT_TRUE(argument_fails(24, type, "bf16[15]", "2 dimensions"));
  EXPECT_TRUE(argument_fails(24, type, "f16[3x5]", "holds f16"));
}

TEST(Arguments, TheLaunchMustSuitTheKernel) {
  KernelCode code;
  code.name = "_Z1kPfi";
  code.max_threads = 128;
  const auto launch_fails = [&](Dim3 grid, Dim3 block, std::string_view why) {
    return fails_with(why, [&] { bind(code, {.grid = grid, .block = block}); });
  };
  EXPECT_TRUE(launch_fails({1}, {256}, "launch bounds"));
  EXPECT_TRUE(launch_fails({0}, {32}, "between 1 and"));
  EXPECT_TRUE(launch_fails({1, 65536}, {32}, "between 1 and"));
  EXPECT_TRUE(launch_fails({1}, {64, 32}, "the most is 1024"));
  code.required_block = Dim3{128};
  EXPECT_TRUE(launch_fails({1}, {64}, "exactly 128x1x1"));
  EXPECT_EQ(bind(code, {.grid = Dim3{}}).block.x, 128);
  code.parameters = {{0, 8, "", "float*"}, {8, 4, "n", "int"}};
  EXPECT_TRUE(launch_fails({1}, {128}, "k(float*, int n)"));
}

}  // namespace
}  // namespace roofcast::sass
