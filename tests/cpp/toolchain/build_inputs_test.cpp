#include <gtest/gtest.h>

#include <set>

#include "roofcast/toolchain/build_flags.hpp"
#include "roofcast/toolchain/header_search.hpp"
#include "support/errors.hpp"

namespace roofcast::toolchain {
namespace {

using Words = std::vector<std::string>;
using MacroValues = std::map<std::string, std::string>;

Source with_flags(const Words& flags) {
  Source source;
  add_flags(flags, source);
  return source;
}

TEST(BuildFlags, OneStringMayHoldSeveral) {
  const Source source = with_flags({"-O3 -DA=1,B -D 'C=x y' -DE= -DF -U F -I /inc", "-I/my headers", "-DG=a b"});
  EXPECT_EQ(source.defines, (MacroValues{{"A", "1"}, {"B", ""}, {"C", "x y"}, {"E", " "}, {"G", "a b"}}));
  EXPECT_EQ(source.include_dirs, (Words{"/inc", "/my headers"}));
  EXPECT_EQ(source.options, (Words{"-O3", "-U", "F"}));
  EXPECT_EQ(with_flags({"-Xcompiler", "-Wall -O2"}).options, (Words{"-Xcompiler", "-Wall -O2"}));
  EXPECT_TRUE(fails_with("not closed", [] { with_flags({"-O3 -DA='x"}); }));
  EXPECT_TRUE(fails_with("-I needs a value", [] { with_flags({"-I"}); }));
}

TEST(BuildFlags, NoneChoosesTheTargetOrTheOutput) {
  const Words flags{"-gencode arch=compute_80,code=lto_80 -dlto -x cu -MD -MF k.d -dc -o k.o", "-Xptxas", "-arch=sm_75",
                    "--ptxas-options=--gpu-name,sm_75,-O2"};
  EXPECT_EQ(with_flags(flags).options, (Words{"-rdc=true", "--ptxas-options", "-O2"}));
}

TEST(BuildFlags, NameTheStandardAsNvccDoes) {
  EXPECT_EQ(with_flags({"-std=gnu++17"}).options, (Words{"-std", "c++17"}));
  EXPECT_EQ(with_flags({"--std", "gnu++2a"}).options, (Words{"--std", "c++20"}));
}

TEST(BuildFlags, OfAFileThatIsBuiltInSeveralWaysMustBeChosen) {
  const ScratchFolder folder;
  const std::string file = folder.write("k.cu", "");
  const std::string database = folder.write("compile_commands.json", R"([
    {"directory": ".", "file": "k.cu", "command": "nvcc -DN=1 -arch=sm_80 -c k.cu -o small80.o"},
    {"directory": ".", "file": "k.cu", "command": "nvcc -DN=1 -arch=sm_90 -c k.cu -o small90.o"},
    {"directory": ".", "file": "k.cu", "command": "nvcc -DN=2 -c k.cu -o large.o"}])");
  EXPECT_TRUE(fails_with("in:\n  -D N=1\n  -D N=2", [&] { flags_from_compile_commands(database, file); }));
  EXPECT_EQ(flags_from_compile_commands(database + "#small", file), (Words{"-D", "N=1"}));
  EXPECT_EQ(flags_from_compile_commands(folder.path() + "#large.o", file), (Words{"-D", "N=2"}));
  EXPECT_TRUE(fails_with("holds 'huge'", [&] { flags_from_compile_commands(database + "#huge", file); }));
}

TEST(BuildFlags, ComeFromACompilationDatabase) {
  const ScratchFolder folder;
  const std::string file = folder.write("src/k.cu", "");
  const std::string other = folder.write("src/other.cu", "");
  folder.write("build/includes.rsp", "-I\"../src\"\n");
  folder.write("build/compile_commands.json", R"([
    {"directory": ".", "file": "../src/other.cu", "arguments": ["clang++", "-DN=2", "--cuda-gpu-arch=sm_80", "-c"]},
    {"directory": ".", "file": "../src/k.cu",
     "command": "ccache /bin/nvcc -DS=\\\"s\\\" --options-file includes.rsp -arch=sm_80 -O3 -c ../src/k.cu -o k.o"}])");
  const Source source = with_flags(flags_from_compile_commands(folder.path("build"), file));
  EXPECT_EQ(source.defines, (MacroValues{{"S", "\"s\""}}));
  EXPECT_EQ(source.include_dirs, Words{absolute_folder(folder.path("src"))});
  EXPECT_EQ(source.options, Words{"-O3"});
  EXPECT_EQ(flags_from_compile_commands(folder.path("build"), other), (Words{"-D", "N=2"}));
  EXPECT_TRUE(
      fails_with("nearest is for ../src/k.cu", [&] { flags_from_compile_commands(folder.path("build"), "k.cu"); }));
  for (const char* damaged : {"[{", "[1]", "[{\"file\": 1}]"}) {
    EXPECT_TRUE(fails_with("no compilation database",
                           [&] { flags_from_compile_commands(folder.write("bad", damaged), file); }));
  }
  EXPECT_TRUE(
      fails_with("includes itself", [&] { with_flags({"-optf", folder.write("a", "-optf " + folder.path("a"))}); }));
}

TEST(CompileInputs, ChangeWithWhateverWouldNowBeRead) {
  const ScratchFolder folder;
  const Source source{.folder = folder.path("src"),
                      .text = "#if __has_include(<tuned.h>)",
                      .include_dirs = {folder.path("first"), folder.path("far")},
                      .options = {"-isystem", folder.path("system"), "-Xcompiler", '@' + folder.path("host.rsp")}};
  const Words read{folder.write("far/lib/n.h", "#if __has_include(\"more.h\")"), folder.write("far/m.h", "")};
  std::set<std::string> digests{digest_of_inputs(source, read)};
  folder.write("src/unrelated.h", "");
  EXPECT_TRUE(digests.contains(digest_of_inputs(source, read)));
  for (const char* file : {"src/lib/n.h", "first/m.h", "far/lib/m.h", "system/m.h", "first/tuned.h", "far/lib/more.h",
                           "host.rsp", "far/m.h"}) {
    folder.write(file, "new");
    EXPECT_TRUE(digests.insert(digest_of_inputs(source, read)).second) << file;
  }
}

}  // namespace
}  // namespace roofcast::toolchain
