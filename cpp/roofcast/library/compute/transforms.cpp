// Fourier transforms go along one side after another. Of a real one's last side, only half is kept.
#include <unsupported/Eigen/FFT>

#include "roofcast/library/compute/tiles.hpp"

namespace roofcast::library {
namespace {

using Line = std::vector<Complex>;

class LineTransform {
 public:
  explicit LineTransform(bool inverse) : inverse_(inverse) { fft_.SetFlag(Eigen::FFT<double>::Unscaled); }

  Line operator()(Line line) {
    if (line.size() == 1) return line;
    Line result(line.size());
    inverse_ ? fft_.inv(result.data(), line.data(), std::ssize(line))
             : fft_.fwd(result.data(), line.data(), std::ssize(line));
    return result;
  }

 private:
  Eigen::FFT<double> fft_;
  bool inverse_;
};

/// Transforms across `count` lines that lie `step` apart.
void transform_across(std::vector<Line>& lines, std::int64_t count, std::int64_t step, LineTransform& transformed) {
  Line across(count);
  for (std::int64_t first = 0; first < std::ssize(lines) && count > 1; ++first) {
    for (std::size_t place = 0; place < lines[first].size() && first / step % count == 0; ++place) {
      for (std::int64_t i = 0; i < count; ++i) across[i] = lines[first + i * step][place];
      across = transformed(std::move(across));
      for (std::int64_t i = 0; i < count; ++i) lines[first + i * step][place] = across[i];
    }
  }
}

}  // namespace

void compute(const Transform& transform, const HostPlace& memory) {
  const auto [depth, height, width] = transform.size;
  const bool to_real = !is_complex(transform.output.array.type);
  LineTransform transformed(transform.inverse);
  std::vector<Line> lines(depth * height);
  for (std::int64_t matrix = 0; matrix < transform.input.array.batch; ++matrix) {
    const auto tile_of = [&, height = height](const Planes& planes, std::int64_t line) {
      return ArrayTile{matrix, 0, line / height * planes.columns + line % height, planes.array.rows, 1};
    };
    for (std::int64_t i = 0; i < std::ssize(lines); ++i) {
      lines[i] = read_tile<Complex>(transform.input.array, tile_of(transform.input, i), memory);
      if (!to_real) (lines[i] = transformed(std::move(lines[i]))).resize(transform.output.array.rows);
    }
    transform_across(lines, height, 1, transformed);
    transform_across(lines, depth, height, transformed);
    for (std::int64_t i = 0; i < std::ssize(lines); ++i) {
      Line line = std::move(lines[i]);
      while (to_real && std::ssize(line) < width) line.push_back(std::conj(line[width - line.size()]));
      write_tile(transform.output.array, tile_of(transform.output, i), memory, to_real ? transformed(line) : line);
    }
  }
}

}  // namespace roofcast::library
