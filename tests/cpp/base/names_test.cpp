#include "roofcast/base/names.hpp"

#include "roofcast/base/readable_names.hpp"
#include "roofcast/toolchain/declarations.hpp"
#include "support/errors.hpp"

namespace roofcast::toolchain {
namespace {

using Names = std::vector<std::string>;

Names some_symbols() {
  return {"_ZN4grid7reverseIfLi128EEEvPT_PKS1_",
          "_ZN4grid7reverseIdLm64EEEvPT_PKS1_",
          "reverse_done",
          "_Z4fillPf",
          "_Z4fillPd",
          "_ZN12_GLOBAL__N_16hiddenEv"};
}

TEST(Names, AnyReasonableSpellingSelects) {
  const Names symbols = some_symbols();
  for (const char* name : {"_ZN4grid7reverseIfLi128EEEvPT_PKS1_", "reverse<float,128>", "grid::reverse<float, 128>",
                           "void grid::reverse<float, 128>(float*, float const*)"}) {
    EXPECT_EQ(select_kernel(name, symbols, "f"), symbols[0]) << name;
  }
  EXPECT_EQ(select_kernel("reverse<double,64>", symbols, "f"), symbols[1]);
  EXPECT_EQ(select_kernel("REVERSE_DONE", symbols, "f"), symbols[2]);
  EXPECT_EQ(select_kernel("fill(double *)", symbols, "f"), symbols[4]);
  EXPECT_EQ(select_kernel("hidden", symbols, "f"), symbols[5]);
}

TEST(Names, OtherNamesListTheCandidates) {
  EXPECT_TRUE(fails_with("ambiguous", [] { select_kernel("reverse", some_symbols(), "f"); }));
  EXPECT_TRUE(fails_with("fill(double*)", [] { select_kernel("fill", some_symbols(), "f"); }));
  EXPECT_TRUE(fails_with("has no kernel 'verse'", [] { select_kernel("verse", some_symbols(), "f"); }));
  EXPECT_TRUE(fails_with("several kernels", [] { select_kernel("", some_symbols(), "f"); }));
}

TEST(Names, LongOnesShowTheirOperation) {
  EXPECT_EQ(readable_name(some_symbols()[0]), "grid::reverse<float, 128>");
  EXPECT_EQ(readable_name("void lib::native::(anonymous namespace)::each_element_kernel<4, lib::native::Binary<float, "
                          "float, lib::ops::Multiply<float> >, std::array<char*, 3ul> >(int, char*)"),
            "each_element_kernel[Binary Multiply<float>]");
  EXPECT_EQ(readable_name("lib::each<std::array<char*, 2ul>, lib::gelu(lib::Iterator&)::{lambda()#2}::operator()() "
                          "const::{lambda(float)#1}>"),
            "each[gelu]");
  EXPECT_EQ(readable_name(std::string(500, 'k')).size(), 56);
}

TEST(Names, ASymbolThatTheLibraryCannotDemangleIsStillFound) {
  std::string symbol = "_ZN3lib6KernelINS_4gemm4GemmINS1_5ShapeILi128ELi64ELi32EEE";
  while (symbol.size() < 1500) symbol += "NS1_8IteratorIfLb1EEE";
  symbol += "EEEEvNT_6ParamsE";
  EXPECT_EQ(readable_name(symbol), "Kernel[Gemm Shape<128, 64, 32>]");
  for (const std::string& name : {readable_name(symbol), tagged_name(symbol), std::string("lib::Kernel")})
    EXPECT_EQ(select_kernel(name, {"other", symbol}, "f"), symbol);
  for (std::size_t length = 0; length < 90; ++length) EXPECT_LE(readable_name(symbol.substr(0, length)).size(), 56);
  EXPECT_EQ(readable_name("_ZN3lib6KernelINS_4LoopINS5_INS_1CILi2EEEEE" + symbol.substr(symbol.find("NS1_8"))),
            "Kernel[Loop Iterator<float, true>]");
  EXPECT_LE(readable_name("_Z" + std::string(100'000, 'N')).size(), 56);
}

TEST(Names, ReadableOnesAreDistinctAndTheSameOnEveryCard) {
  const auto symbols_for = [](const std::string& target) {
    const std::string start =
        "_ZN3cub17CUB_300001_SM_" + target + "37a_sorting_kernel_with_a_lengthy_titleINS0_6PolicyIfEE";
    return Names{start + "Li1000000000ELi1EEEvv", start + "Li1000000000ELi2EEEvv"};
  };
  const Names names = readable_names(symbols_for("800"));
  EXPECT_NE(names[0], names[1]);
  EXPECT_EQ(readable_names(symbols_for("900")), names);
  for (const std::string& name : {names[1], symbols_for("800")[1]})
    EXPECT_EQ(select_kernel(name, symbols_for("900"), "f"), symbols_for("900")[1]);
}

TEST(Names, ParametersComeFromTheSymbolAndTheSource) {
  EXPECT_EQ(parameter_types(some_symbols()[0]), (Names{"float*", "float const*"}));
  EXPECT_EQ(short_name("_Z1kB2v1v"), "k");
  const char* source =
      "// __global__ void fill(int no) {}\n"
      "__global__ void __launch_bounds__(64, 2) fill(float* __restrict__ out, Pair<int, int> p, unsigned int) {}";
  EXPECT_EQ(declaration_of(source, "_Z4fillPf", 3).parameter_names, (Names{"out", "p", ""}));
  EXPECT_EQ(declaration_of(source, "_Z4fillPf", 1).parameter_names, Names{""});
}

}  // namespace
}  // namespace roofcast::toolchain
