#pragma once

#include "execution/executed.hpp"
#include "execution/kernels/reference.hpp"
#include "execution/kernels/textures.hpp"
#include "roofcast/base/text.hpp"

// A *case* is a line of a file in kernels/ that gives one value for each of 2,048 threads.
namespace roofcast::execution {

using Values = std::vector<std::uint64_t>;
using Cases = std::map<std::string, Values>;  ///< by what stands in the brackets of CASE

inline constexpr std::size_t case_threads = 2048;
inline constexpr std::array case_files{"instructions.cu", "matrices.cu", "textures.cu", "reference.hpp"};

class CaseRunner {
 public:
  CaseRunner() {
    for (const TestTexture& each : test_textures) {
      const auto edge = static_cast<Texture::Edge>(each.mode);
      const auto handle = static_cast<std::uint32_t>(texels_.size() + 1);
      handles_.of[handle - 1] = handle;
      texels_.push_back(each.contents());
      textures_[handle] = {.address = 0x7000'0000'0000 + (std::uint64_t{handle} << 20),
                           .extents = {TestTexture::width, each.height(), each.depth()},
                           .pitch_bytes = std::int64_t{TestTexture::width} * each.channels * each.channel_bytes,
                           .channels = each.channels,
                           .channel_bytes = each.channel_bytes,
                           .kind = static_cast<Texture::Kind>(each.kind),
                           .edges = {edge, edge, edge},
                           .filtered = each.filtered,
                           .normalised_coordinates = each.normalised_coordinates,
                           .normalised_reads = each.normalised_reads};
    }
  }

  Cases run(const std::string& file, int architecture) {
    if (file == "reference.hpp") run_reference(architecture);
    std::map<std::string, std::size_t> lines;
    std::istringstream source(read_file("tests/cpp/execution/kernels/" + file));
    std::size_t number = 1;
    bool compiled_in = true;
    for (std::string line; std::getline(source, line); ++number) {
      if (line.starts_with("#if")) compiled_in = 10 * architecture >= std::stoi(line.substr(line.rfind(' ')));
      compiled_in |= line == "#endif";
      const std::string text(trimmed(line));
      if (compiled_in && text.starts_with("CASE(")) lines[text.substr(5, text.rfind(')') - 5)] = number;
      if (!compiled_in || !text.starts_with("KERNEL ")) continue;
      SCOPED_TRACE(text);
      TestLaunch launch(compiled(file, text.substr(7, text.find('(') - 7), architecture), {16}, {128}, out_, handles_);
      run(launch);
    }
    Cases cases;
    for (const auto& [text, line] : lines)
      cases[text] = Values(&out_[line * case_threads], &out_[(line + 1) * case_threads]);
    return cases;
  }

 private:
  static constexpr std::size_t most_lines = 400;

  void run(TestLaunch& launch) {
    launch.launch.textures = textures_;
    for (const auto& [handle, texture] : textures_) {
      std::vector<char>& texels = texels_[handle - 1];
      launch.launch.segments.push_back(
          {texture.address, std::ssize(texels), reinterpret_cast<std::byte*>(texels.data()), true});
    }
    launch.run();
  }

  void run_reference(int architecture) {
    for (const ReferenceLaunch& each : reference_launches) {
      SCOPED_TRACE(each.kernel);
      const auto sides = [](const std::array<unsigned, 3>& side) { return Dim3{side[0], side[1], side[2]}; };
      TestLaunch launch(compiled("reference.cu", each.kernel, architecture), sides(each.grid), sides(each.block));
      launch.launch.shape.dynamic_shared_bytes = reference_shared_bytes;
      Values out(case_threads);
      std::vector<std::vector<std::uint32_t>> arrays;
      for (const std::string& word : each.words()) {
        std::vector<std::uint32_t>& array = arrays.emplace_back(seeded_array(word, arrays.size()));
        word == "out"   ? launch.add(out)
        : word == "tex" ? launch.add(handles_.of[reference_texture])
        : word[0] > '9' ? launch.add(array)
                        : launch.add(scalar_bits(word));
      }
      run(launch);
      std::ranges::copy(out, &out_[each.line * case_threads]);
    }
  }

  Values out_ = Values(most_lines * case_threads);
  TestHandles handles_{};
  std::vector<std::vector<char>> texels_;
  std::map<std::uint32_t, Texture> textures_;
};

/// The cases that the architecture has, as executed.
inline const Cases& executed_cases(const std::string& file, int architecture) {
  static std::map<std::pair<std::string, int>, Cases> known;
  const auto [place, added] = known.try_emplace({file, architecture});
  if (added) place->second = CaseRunner().run(file, architecture);
  return place->second;
}

}  // namespace roofcast::execution
