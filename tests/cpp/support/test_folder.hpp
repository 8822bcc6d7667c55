#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>

#include "roofcast/base/files.hpp"

namespace roofcast {

/// This folder starts empty, and goes when the test ends.
class TestFolder {
 public:
  TestFolder() { std::filesystem::create_directory(path_); }
  TestFolder(const TestFolder&) = delete;
  TestFolder& operator=(const TestFolder&) = delete;
  ~TestFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const {
    write_file(*this / name, bytes);
    return *this / name;
  }

 private:
  std::string path_ = testing::TempDir() + "roofcast-test-" + std::to_string(std::random_device{}());
};

}  // namespace roofcast
