#include "roofcast/device/device_file.hpp"

#include <gtest/gtest.h>

#include "roofcast/base/files.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/device/figures.hpp"
#include "roofcast/device/provenance.hpp"
#include "support/errors.hpp"

namespace roofcast {
namespace {

Device card_over_a100(const std::string& lines) {
  return parse_device("format = 1\ninherits = \"a100\"\n" + lines, "mine.toml");
}

}  // namespace

TEST(DeviceFile, InheritsFromACardAndOnlyBorrowsItsMeasurements) {
  const Device device = card_over_a100("sm_count = 56\n[l2]\nbytes = \"24MiB\"");
  EXPECT_EQ(device.name, "mine");
  EXPECT_EQ(device.sm_count, 56);
  EXPECT_EQ(device.l2.bytes, 24 << 20);
  EXPECT_EQ(device.dram.bytes_per_second, 2039e9);
  EXPECT_TRUE(device.aliases.empty());
  EXPECT_EQ(origin_of(find_device("a100"), "dram.copy_efficiency").kind, SourceKind::measured);
  EXPECT_EQ(origin_of(device, "dram.copy_efficiency").kind, SourceKind::borrowed);
  EXPECT_NE(borrowed_figures_note(device, {"dram.copy"}).find("dram.copy_efficiency."), std::string::npos);
  EXPECT_EQ(borrowed_figures_note(device, {"sm_count"}), "");
}

TEST(DeviceFile, AnArchitectureNeedsOnlyFiveFiguresMore) {
  const std::string start = "format = 1\ninherits = \"8.9\"\nsm_count = 76\nclock.boost_mhz = \"2.5GHz\"\n";
  EXPECT_TRUE(fails_with("x.toml: these figures are missing: l2.bytes, dram.bytes, dram.bytes_per_second",
                         [&] { parse_device(start, "x.toml"); }));
  const Device device =
      parse_device(start + "l2.bytes = \"64MiB\"\ndram = { bytes = \"16GiB\", bytes_per_second = 717e9 }", "x.toml");
  EXPECT_EQ(device.clock.tensor_load_mhz, 2500);
}

TEST(DeviceFile, IgnoresLineEndingsByteOrderMarksAndLetterCase) {
  const Device device = parse_device(
      "\xEF\xBB\xBF"
      "Format = 1\r\nINHERITS = \"A100\"\r\n[L2]\r\nBytes = \"1mib\"\r\n",
      "é.TOML");
  EXPECT_EQ(device.l2.bytes, 1 << 20);
}

TEST(DeviceFile, NamesTheLineAndTheCause) {
  for (const auto& [lines, message] :
       {std::pair{"sm_cont = 5", "mine.toml:3: sm_cont: no such key here; did you mean 'sm_count'?"},
        {"sm_count = 0", "must lie between 1 and"},
        {"sm_count = 1.5", "whole number"},
        {"[clock]\nboost_mhz = nan", "mine.toml:4: boost_mhz"},
        {"dram.bytes_per_second = 900", "must lie between 100 MB/s"},
        {"l2.bytes = \"4GHz\"", "is not a size"},
        {"l2.bytes = 4096\nl2_size = 8192", "l2.bytes is given twice"},
        {"sm_count = { value = 5, kind = \"measurd\" }", "did you mean 'measured'?"},
        {"architecture.schedulers = 3", "power of two"},
        {"architecture.shared_per_sm_bytes = \"1MiB\"", "must leave some"},
        {"host_link = \"usb\"", "unknown link"},
        {"sm_count = ", "mine.toml:3:"}}) {
    EXPECT_TRUE(fails_with(message, [&, text = lines] { card_over_a100(text); }));
  }
  EXPECT_TRUE(fails_with("upgrade roofcast", [] { parse_device("format = 2", "x.toml"); }));
  EXPECT_TRUE(fails_with("starts with: format = 1", [] { parse_device("", "x.toml"); }));
}

TEST(DeviceFile, InheritsFromAFileBesideItButNotInACircle) {
  const std::string folder = testing::TempDir();
  write_file(folder + "roofcast-child.toml", "format = 1\ninherits = \"roofcast-parent.toml\"");
  write_file(folder + "roofcast-parent.toml", "format = 1\ninherits = \"t4\"\nsm_count = 7");
  EXPECT_EQ(find_device(folder + "roofcast-child.toml").sm_count, 7);
  write_file(folder + "roofcast-parent.toml", "format = 1\ninherits = \"roofcast-child.toml\"");
  EXPECT_TRUE(fails_with("circle", [&] { find_device(folder + "roofcast-child.toml"); }));
}

TEST(DeviceFile, WrittenTextReadsBackTheSame) {
  for (const char* name : {"rtx4090", "t4"}) {
    Device device = with_figure(find_device(name), "clock", 1234.567);
    device.title = "a \"quoted\"\ntitle";
    const Device again = parse_device(device_file_text(device), "copy.toml");
    EXPECT_EQ(again.title, device.title);
    EXPECT_EQ(again.architecture.carveouts_bytes, device.architecture.carveouts_bytes);
    EXPECT_EQ(device_file_text(again), device_file_text(device));
  }
}

TEST(WithFigure, TakesUnitsAliasesAndMultiples) {
  const Device a100 = find_device("a100");
  EXPECT_EQ(with_figure(a100, "dram_bandwidth", "2TB/s").dram.bytes_per_second, 2e12);
  EXPECT_EQ(with_figure(a100, "SM_count", "1.1x").sm_count, 119);
  EXPECT_EQ(with_figure(a100, "architecture.shared_per_sm_bytes", "96KiB").architecture.carveouts_bytes.back(), 98304);
  EXPECT_TRUE(fails_with("did you mean 'dram_bandwidth'?", [&] { with_figure(a100, "dram_bandwith", "1"); }));
  EXPECT_TRUE(fails_with("l2_size: '2GHz' is not a size", [&] { with_figure(a100, "l2_size", "2GHz"); }));
}

TEST(WithFigure, MovesAllClocksTogether) {
  const Clocks before = find_device("t4").clock;
  const Clocks after = with_figure(find_device("t4"), "clock", "2x").clock;
  EXPECT_DOUBLE_EQ(after.boost_mhz, 2 * before.boost_mhz);
  EXPECT_DOUBLE_EQ(after.sustained_mhz, 2 * before.sustained_mhz);
  EXPECT_DOUBLE_EQ(after.tensor_load_mhz, 2 * before.tensor_load_mhz);
}

}  // namespace roofcast
