#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "roofcast/sass/run/mask.hpp"
#include "roofcast/sass/run/taint.hpp"

namespace roofcast::sass {

class LanePool;

/// Has one word per thread, and is shared by the values that hold it.
struct LaneArray {
  LanePool* pool = nullptr;
  int holders = 0;
  u64 version = 0;  ///< It differs whenever the words may.
  std::vector<u32> words;
};

/// Recycles the arrays of one walk. It must outlive every Value.
class LanePool {
 public:
  explicit LanePool(int threads) : threads_(threads) {}

  LaneArray* take();
  void give_back(LaneArray* array) { free_.push_back(array); }
  u64 next_version() { return ++versions_; }

 private:
  int threads_;
  u64 versions_ = 0;
  std::vector<std::unique_ptr<LaneArray>> all_;
  std::vector<LaneArray*> free_;
};

/// A value is a register across a block: one word if all threads agree, or else an array that is copied only when
/// written.
class Value {
 public:
  Value() = default;
  explicit Value(u32 word, Taint from = 0) : taint(from), word_(word) {}
  /// The words are left as they happen to be.
  explicit Value(LanePool& pool, Taint from = 0) : taint(from), array_(pool.take()) {}
  Value(const Value& other) : taint(other.taint), array_(other.array_), word_(other.word_) {
    if (array_ != nullptr) ++array_->holders;
  }
  Value(Value&& other) noexcept
      : taint(other.taint), array_(std::exchange(other.array_, nullptr)), word_(other.word_) {}
  Value& operator=(Value other) noexcept {
    taint = other.taint;
    word_ = other.word_;
    std::swap(array_, other.array_);
    return *this;
  }
  ~Value() {
    if (array_ != nullptr && --array_->holders == 0) array_->pool->give_back(array_);
  }

  [[nodiscard]] bool uniform() const { return array_ == nullptr; }
  [[nodiscard]] u32 operator[](int thread) const { return uniform() ? word_ : array_->words[thread]; }
  /// There is only one word if the value is uniform.
  [[nodiscard]] const u32* words() const { return uniform() ? &word_ : array_->words.data(); }
  /// The result is equal for two values only if their words are.
  [[nodiscard]] u64 identity() const { return uniform() ? u64{word_} << 1 : array_->version << 1 | 1; }

  /// Returns the words of an array that nothing else holds.
  u32* writable(LanePool& pool);
  /// Becomes uniform if the threads of `mask` agree, forgetting the others.
  void simplify(const Mask& mask);
  void blend(const Value& other, const Mask& mask, LanePool& pool);
  /// Returns the threads of `mask` for which this predicate is `wanted`.
  [[nodiscard]] Mask where(bool wanted, const Mask& mask) const;

  Taint taint = 0;

 private:
  LaneArray* array_ = nullptr;
  u32 word_ = 0;
};

inline u64 joined_words(const Value& low, const Value& high, int thread) {
  return low[thread] | u64{high[thread]} << 32;
}

}  // namespace roofcast::sass
