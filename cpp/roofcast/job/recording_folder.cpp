#include "roofcast/job/recording_folder.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/hash.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/job/launch_file.hpp"

namespace roofcast {
namespace {

namespace fs = std::filesystem;

/// This is part of the format: XXH3 of 64 bits, in hexadecimal.
std::string checksum_of(std::string_view bytes) { return formatted("{:016x}", hash_bytes(bytes)); }

/// Git may give text files other line ends, which must change neither their meaning nor their checksum.
void drop_carriage_returns(std::string& bytes, const fs::path& ending) {
  if (ending == ".txt" || ending == ".ptx") std::erase(bytes, '\r');
}

/// Version 1 named its data by number, and its order order.txt.
bool is_stored_file(const fs::path& file) {
  constexpr std::size_t shortest_checksum = 16;
  const std::string stem = file.stem(), ending = file.extension();
  if (file.filename() == "order.txt") return true;
  if (stem.find_first_not_of("0123456789abcdef") != std::string::npos) return false;
  return ending == ".data" || (stem.size() >= shortest_checksum &&
                               (ending == ".txt" || ending == ".fatbin" || ending == ".cubin" || ending == ".ptx"));
}

/// A launch file that was copied or renamed without its folder still needs this one.
void spare_files_of_copies(std::set<fs::path>& unused, const std::string& path) {
  std::error_code ignored;
  for (const fs::directory_entry& other : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    const std::string name = other.path();
    if (unused.empty()) return;
    if (!lower_case(name).ends_with(".toml") || fs::equivalent(name, path, ignored)) continue;
    try {
      const std::string text = read_file(name, max_recording_bytes);
      std::erase_if(unused, [&](const fs::path& file) {
        return !fs::exists(folder_of_recording(name) / file.filename(), ignored) &&
               text.find(file.parent_path().filename() / file.filename()) != std::string::npos;
      });
    } catch (const Error&) {
      continue;  // What cannot be read is no recording of this user's.
    }
  }
}

}  // namespace

std::string folder_of_recording(const std::string& path) { return fs::path(path).replace_extension(".files"); }

bool may_hold_recording(const std::string& folder) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) return !fs::exists(folder, ignored);
  return fs::is_empty(folder, ignored) || std::any_of(fs::directory_iterator(folder, ignored), {},
                                                      [](const auto& file) { return is_stored_file(file); });
}

StoredFile read_stored_file(const std::string& path, const std::string& name, bool checked) {
  std::error_code ignored;
  const fs::path own = folder_of_recording(path) / fs::path(name).filename();
  // Only a checksum makes it safe to take some files from one folder and some from another.
  const bool has_own = fs::exists(checked ? own : own.parent_path(), ignored);
  const fs::path file = has_own ? own : fs::path(path).parent_path() / name;
  StoredFile stored{file, read_file(file)};
  drop_carriage_returns(stored.bytes, file.extension());
  if (checked && checksum_of(stored.bytes) != file.stem())
    fail("{} is damaged: its contents are not those that were recorded; restore it or record again", stored.path);
  return stored;
}

RecordingDraft::RecordingDraft(std::string path) : path_(std::move(path)), folder_(folder_of_recording(path_)) {
  std::error_code problem;
  if (fs::create_directory(folder_, problem)) created_.insert(folder_);
  if (problem) fail("cannot write {}: {}", folder_.string(), problem.message());
}

RecordingDraft::~RecordingDraft() {
  std::error_code ignored;
  // The folder sorts before its files, and must go after them.
  for (auto file = created_.rbegin(); file != created_.rend(); ++file) fs::remove(*file, ignored);
}

std::string RecordingDraft::store(std::string_view bytes, const std::string& ending) {
  std::string plain(bytes);
  drop_carriage_returns(plain, ending);
  const fs::path file = folder_ / (checksum_of(plain) + ending);
  if (!stored_.insert(file).second) return file;
  if (std::error_code ignored; !fs::exists(file, ignored)) created_.insert(file);
  write_file(file, plain);
  return file;
}

void RecordingDraft::commit(std::string_view text) {
  write_file(path_, text);
  created_.clear();
  std::error_code ignored;
  std::set<fs::path> unused;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, ignored)) {
    if (is_stored_file(file) && !stored_.contains(file)) unused.insert(file);
  }
  spare_files_of_copies(unused, path_);
  for (const fs::path& file : unused) fs::remove(file, ignored);
}

}  // namespace roofcast
