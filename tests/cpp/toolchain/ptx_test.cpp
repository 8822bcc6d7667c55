#include "roofcast/toolchain/ptx.hpp"

#include "roofcast/base/files.hpp"
#include "roofcast/toolchain/file_kind.hpp"
#include "support/errors.hpp"

namespace roofcast::toolchain {
namespace {

std::string sample_ptx(const std::string& name) { return read_file("tests/data/builds/ptx/" + name + ".ptx"); }

TEST(CodeTarget, TheDriversRules) {
  const std::vector<CodeTarget> targets{{75}, {80}, {86}, {90, 'a'}, {100, 'f'}};
  EXPECT_EQ(best_target(targets, CodeForm::machine_code, 89), (CodeTarget{86}));
  EXPECT_EQ(best_target(targets, CodeForm::machine_code, 90), (CodeTarget{90, 'a'}));
  EXPECT_EQ(best_target(targets, CodeForm::machine_code, 103), (CodeTarget{100, 'f'}));
  EXPECT_EQ(best_target(targets, CodeForm::machine_code, 120), std::nullopt);
  EXPECT_EQ(best_target(targets, CodeForm::ptx, 120), (CodeTarget{86}));
  EXPECT_EQ(best_target(targets, CodeForm::ptx, 70), std::nullopt);
}

TEST(Ptx, ADumpGivesTheModuleThatSuitsTheCard) {
  const auto modules = read_ptx(sample_ptx("cuobjdump-two-targets"), "dump");
  const std::string name = entry_names(modules).at(0);
  EXPECT_EQ(choose_module(modules, name, 89)->target.number, 75);
  EXPECT_EQ(choose_module(modules, name, 120)->target.number, 90);
  EXPECT_EQ(modules.at(0).text.find("Fatbin"), std::string::npos);
}

TEST(Ptx, EntriesHaveTypesAndBounds) {
  const PtxEntry entry = read_ptx(sample_ptx("triton-masked"), "triton").at(0).entries.at(0);
  EXPECT_EQ(entry.parameter_types, (std::vector<std::string>{".ptr", ".ptr", ".f32", ".u32", ".ptr", ".ptr"}));
  EXPECT_EQ(entry.max_threads, 128);
}

TEST(Ptx, CommentsStringsAndDeclarationsAreNoEntries) {
  const auto modules = read_ptx(
      ".version 8.0\n.target sm_80\n// .entry a() {\n/* .entry b() { */\n.file 1 \"//{.entry c\"\n"
      ".extern .entry d(.param .u64 p);\n.entry e\n{ ret; }\n",
      "text");
  EXPECT_EQ(entry_names(modules), std::vector<std::string>{"e"});
}

TEST(Ptx, ATruncatedFileIsRefused) {
  const std::string text = sample_ptx("clang-two-loops");
  EXPECT_TRUE(fails_with("truncated", [&] { read_ptx(text.substr(0, text.size() - 40), "cut"); }));
  EXPECT_TRUE(fails_with("no .version", [] { read_ptx("", "empty"); }));
}

TEST(FileKind, TheBytesCountBeforeTheName) {
  EXPECT_EQ(classify("\xEF\xBB\xBF" + sample_ptx("triton-masked") + '\0', "kernel.cu").kind, FileKind::ptx);
  EXPECT_EQ(classify(sample_ptx("cuobjdump-two-targets"), "dump.txt").kind, FileKind::ptx);
  EXPECT_EQ(classify(read_file("tests/data/listings/linked.sass"), "kernel.cu").kind, FileKind::disassembly);
  EXPECT_EQ(classify("# a copy\nformat = 1\n", "kernel.cu").kind, FileKind::description);
  EXPECT_EQ(classify("__global__ void k() {}", "K.CU").kind, FileKind::source);
  EXPECT_EQ(classify(std::string("\xFE\xFF\0o\0k", 6), "build.log").bytes, "ok");
}

}  // namespace
}  // namespace roofcast::toolchain
