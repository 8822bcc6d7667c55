// The folder beside a recording holds its code, its data and the order of its turns.
//
// Each file is named by the checksum of its contents. So a damaged file is noticed, and a new recording overwrites
// nothing that an earlier one needs: it adds its files, replaces the launch file in one step, and only then tidies up.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace roofcast {

/// For step.toml this is step.files.
std::string folder_of_recording(const std::string& path);

/// Tells whether the folder is absent, is empty, or holds files of a recording.
bool may_hold_recording(const std::string& folder);

struct StoredFile {
  std::string path;
  std::string bytes;  ///< A text file has lost its carriage returns.
};

/// Reads a file that the recording at `path` names. One that was copied or renamed with its folder reads its own
/// folder, and not the original's. With `checked`, this throws unless the contents have the checksum in the name.
StoredFile read_stored_file(const std::string& path, const std::string& name, bool checked);

/// Unless `commit` succeeds, the disk is left as it was.
class RecordingDraft {
 public:
  explicit RecordingDraft(std::string path);
  RecordingDraft(const RecordingDraft&) = delete;
  RecordingDraft& operator=(const RecordingDraft&) = delete;
  ~RecordingDraft();

  /// Returns the file's path. `ending` is as in ".data".
  std::string store(std::string_view bytes, const std::string& ending);

  /// Writes the launch file, and removes the files that no recording beside it needs any more.
  void commit(std::string_view text);

 private:
  std::string path_;
  std::filesystem::path folder_;
  std::set<std::filesystem::path> stored_;
  std::set<std::filesystem::path> created_;  ///< These were not there before, and may include the folder.
};

}  // namespace roofcast
