#include "roofcast/base/files.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

#include "roofcast/base/format.hpp"

namespace roofcast {

namespace {

std::int64_t size_of_file(const std::string& path) {
  std::error_code problem;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, problem));
  if (problem) fail("cannot read {}: {}", path, problem.message());
  return size;
}

std::error_code write_in_place(const std::string& path, std::string_view bytes) {
  std::ofstream stream(path, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  stream.close();
  return {stream ? 0 : errno, std::generic_category()};
}

/// An earlier file's permissions hold from before the first byte is written.
std::error_code write_beside_and_rename(const std::string& path, std::string_view bytes,
                                        const std::filesystem::file_status& earlier) {
  std::error_code problem, ignored;
  const bool replaces = std::filesystem::exists(earlier);
  const std::string target = replaces ? std::filesystem::canonical(path, problem).string() : path;
  if (problem) return problem;
  const std::string draft = formatted("{}.{:08x}.tmp", target, std::random_device{}());
  if (replaces && !write_in_place(draft, ""))
    std::filesystem::permissions(draft, earlier.permissions() | std::filesystem::perms::owner_write, ignored);
  problem = write_in_place(draft, bytes);
  if (!problem) std::filesystem::rename(draft, target, problem);
  if (problem) std::filesystem::remove(draft, ignored);
  return problem;
}

}  // namespace

std::string read_file(const std::string& path, std::int64_t limit_bytes) {
  const std::int64_t size = size_of_file(path);
  if (size > limit_bytes) fail("{} has {} bytes; the limit for such a file is {}", path, size, limit_bytes);
  return read_file_start(path, size);
}

std::string read_file_start(const std::string& path, std::int64_t most_bytes) {
  std::string bytes(std::min(size_of_file(path), most_bytes), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    fail("cannot read {}: {}", path, std::generic_category().message(errno));
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  std::error_code absent;
  const std::filesystem::file_status earlier = std::filesystem::status(path, absent);
  const std::error_code problem =
      std::filesystem::is_other(earlier) ? write_in_place(path, bytes) : write_beside_and_rename(path, bytes, earlier);
  if (problem) fail("cannot write {}: {}", path, problem.message());
}

}  // namespace roofcast
