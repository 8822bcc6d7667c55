#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "recorded_launch.hpp"
#include "roofcast/job/launch_file.hpp"
#include "support/errors.hpp"
#include "support/test_folder.hpp"

namespace roofcast {
namespace {

namespace fs = std::filesystem;

class Saving : public testing::Test {
 protected:
  [[nodiscard]] std::string data_of(const std::string& name) const {
    const Job job = read_launch_file(folder / name);
    for (const Turn& turn : job.order) {
      if (const auto* launch = turn.step == Turn::none ? nullptr : std::get_if<KernelStep>(&job.steps[turn.step].work))
        return std::string(launch->recorded->regions.back().contents.at(0).data->bytes);
    }
    return {};
  }

  [[nodiscard]] std::set<fs::path> files(const std::string& ending = "") const {
    std::set<fs::path> found;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder.path())) {
      if (ending.empty() || file.path().extension() == ending) found.insert(file);
    }
    return found;
  }

  TestFolder folder;
  std::string path = folder / "a.toml";
};

TEST_F(Saving, KeepsTheRunButNotItsArguments) {
  Job job = recorded_launch("first");
  ProgramRun& run = job.program.value();
  run.stopped = true, run.failed_allocation_bytes = 7, run.managed_bytes = 3, run.usable_memory_bytes = 9;
  EXPECT_EQ(save_recording(path, job), path);
  const ProgramRun read = read_launch_file(path).program.value();
  EXPECT_EQ(std::tuple(read.stopped, read.failed_allocation_bytes, read.managed_bytes, read.usable_memory_bytes),
            std::tuple(true, 7, 3, 9));
  EXPECT_EQ(read_file(path).find("hunter2"), std::string::npos);
}

TEST_F(Saving, NamesDataByAChecksumThatNoReleaseMayChange) {
  save_recording(path, recorded_launch("abc"));
  EXPECT_EQ(files(".data").begin()->filename(), "78af5f94892f3950.data");
}

TEST_F(Saving, RemovesOnlyWhatNoRecordingNeeds) {
  save_recording(path, recorded_launch("first"));
  const std::string notes = folder.write("a.files/notes.txt", "mine");
  save_recording(path, recorded_launch("second"));
  EXPECT_EQ(files(".data").size(), 1);
  EXPECT_TRUE(fs::exists(notes));

  fs::copy(path, folder / "alone.toml");
  save_recording(path, recorded_launch("third"));
  fs::copy(path, folder / "whole.toml");
  fs::copy(folder / "a.files", folder / "whole.files");
  save_recording(path, recorded_launch("fourth"));
  EXPECT_EQ(data_of("alone.toml"), "second");
  EXPECT_EQ(data_of("whole.toml"), "third");
  EXPECT_EQ(data_of("a.toml"), "fourth");
  fs::rename(path, folder / "whole.toml");
  EXPECT_EQ(data_of("whole.toml"), "fourth");
}

TEST_F(Saving, ThatFailsChangesNothing) {
  Job broken = recorded_launch("second");
  broken.steps.push_back({.work = KernelStep{folder / "gone.cubin"}});
  EXPECT_TRUE(fails_with("gone.cubin", [&] { save_recording(path, broken); }));
  EXPECT_TRUE(files().empty());
  save_recording(path, recorded_launch("first"));
  const std::set<fs::path> before = files();
  EXPECT_TRUE(fails_with("gone.cubin", [&] { save_recording(path, broken); }));
  EXPECT_EQ(files(), before);
  EXPECT_EQ(data_of("a.toml"), "first");
}

TEST_F(Saving, PutsAFailedRunBesideOneThatSucceeded) {
  Job crashed = recorded_launch("second");
  crashed.program.value().exit_status = 139;
  save_recording(path, recorded_launch("first"));
  for (int time = 0; time < 2; ++time) EXPECT_EQ(save_recording(path, crashed), folder / "a.failed.toml");
  EXPECT_EQ(data_of("a.toml"), "first");
  EXPECT_EQ(data_of("a.failed.toml"), "second");
}

TEST_F(Saving, ReplacesNothingElse) {
  EXPECT_TRUE(fails_with("something else", [&] { check_recording_path(folder.write("notes.toml", "mine = 1")); }));
  fs::create_directory(folder / "a.files");
  write_file(folder / "a.files/thesis.txt", "mine");
  EXPECT_TRUE(fails_with("does not belong", [&] { check_recording_path(path); }));
}

TEST_F(Saving, NoticesDamageButNotOtherLineEnds) {
  save_recording(path, recorded_launch("first"));
  for (const fs::path& file : {fs::path(path), *files(".txt").begin()}) {
    std::string text;
    for (const char letter : read_file(file)) text += letter == '\n' ? "\r\n" : std::string(1, letter);
    write_file(file, text);
  }
  EXPECT_EQ(data_of("a.toml"), "first");
  write_file(*files(".data").begin(), "frost");
  EXPECT_TRUE(fails_with("is damaged", [&] { read_launch_file(path); }));
}

TEST_F(Saving, OpensACopyOfVersion1FromItsOwnFolder) {
  fs::copy("tests/released/stored/recording.files", folder / "a.files");
  std::string text = read_file("tests/released/stored/recording.toml");
  const std::string_view ending = "exited with status 0", command = R"("./lengths")";
  text.replace(text.find(ending), ending.size(), "was stopped at the time limit of 1 s");
  text.insert(text.find(command) + command.size(), R"(, "--token=hunter2")");
  text.replace(text.find("pageable"), std::size("pageable") - 1, "unified");
  write_file(path, text);
  const ProgramRun run = read_launch_file(path).program.value();
  EXPECT_TRUE(run.stopped);
  EXPECT_EQ(run.managed_bytes, 4096);
  EXPECT_EQ(run.command, std::vector<std::string>{"./lengths"});
  EXPECT_EQ(data_of("a.toml").size(), 4096);
  write_file(folder / "a.files/1.data", "");
  EXPECT_TRUE(fails_with("is damaged", [&] { read_launch_file(path); }));
}

TEST_F(Saving, RefusesAHugeLaunchFileByItsSize) {
  write_file(path, "version = 1\n[[step]]\nmemset = 4\n");
  fs::resize_file(path, 1'900'000'000);
  EXPECT_TRUE(is_launch_file(path));
  EXPECT_TRUE(fails_with("the limit for such a file is 1048576", [&] { read_launch_file(path); }));
}

}  // namespace
}  // namespace roofcast
