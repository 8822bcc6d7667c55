#include <gtest/gtest.h>

#include <filesystem>

#include "roofcast/base/files.hpp"
#include "roofcast/base/output_path.hpp"
#include "roofcast/base/printable.hpp"
#include "support/errors.hpp"
#include "support/test_folder.hpp"

namespace roofcast {

TEST(OutputPath, RefusesAnInputUnderAnyOfItsNames) {
  const TestFolder folder;
  const std::string input = folder.write("in.toml", "mine");
  std::filesystem::create_symlink(input, folder / "link.json");
  for (const char* name : {"in.toml", "./in.toml", "link.json"})
    EXPECT_TRUE(fails_with("would replace", [&] { check_output_path(folder / name, {input}); })) << name;
  EXPECT_TRUE(fails_with("would replace a file of", [&] { check_output_path(input, {folder.path()}); }));
  EXPECT_TRUE(fails_with("source code", [&] { check_output_path(folder.write("common.cuh", "")); }));
  EXPECT_NO_THROW(check_output_path(folder.write("earlier.json", "{}"), {input, ""}));
  EXPECT_NO_THROW(check_output_path("/dev/null", {input}));
}

TEST(OutputPath, RefusesWhatCannotBeWritten) {
  const TestFolder folder;
  EXPECT_TRUE(fails_with("does not exist", [&] { check_output_path(folder / "no/out.json"); }));
  EXPECT_TRUE(fails_with("is a folder", [&] { check_output_path(folder.path()); }));
  EXPECT_TRUE(fails_with("too long", [&] { check_output_path(folder / std::string(300, 'x')); }));
  EXPECT_TRUE(fails_with("empty", [] { check_output_path(""); }));
}

TEST(Files, AreWrittenThroughLinksAndStayPrivate) {
  using std::filesystem::perms;
  const TestFolder folder;
  const std::string file = folder.write("file", "first");
  std::filesystem::permissions(file, perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink(file, folder / "link");
  write_file(folder / "link", "second");
  EXPECT_EQ(read_file(file), "second");
  EXPECT_EQ(read_file_start(file, 3), "sec");
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
}

TEST(Printable, SpellsOutControlCodesAndKeepsText) {
  EXPECT_EQ(printable("a\x1b[31m\r\a\x7f\xc2\x9b"), R"(a\x1b[31m\x0d\x07\x7f\x9b)");
  EXPECT_EQ(printable("größe 5 µs\r\n\tnext"), "größe 5 µs\n\tnext");
}

}  // namespace roofcast
