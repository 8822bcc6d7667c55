#include <gtest/gtest.h>

#include "description/described.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/sweep/fingerprint.hpp"
#include "support/errors.hpp"

namespace roofcast {
namespace {

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST(DescriptionReading, MistakesInCodeHaveTheirLineColumnAndRemedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a[threadIdx.X] = 1;", "k.toml:9:3: unknown name 'threadIdx.X'; did you mean 'threadIdx.x'?"},
      {"\n  __syncthread();", "k.toml:10:3: unknown word '__syncthread'; did you mean '__syncthreads'?"},
      {"/* größe */ flaot x;", "k.toml:9:13: unknown word 'flaot'; did you mean 'float'?"},
      {"a[t] = b[t]", "k.toml:9:12: expected ';'"},
      {"a[t / (N - 8)] = 0;", "k.toml:9:5: division by zero"},
      {"a[64 / t] = 0;", "k.toml:9:6: division by zero"},
      {"a[t][0] = 0;", "'a' takes 1 subscript(s), not 2"},
      {"a[0.5f] = 0;", "a subscript must be one integer"},
      {"a[t << 60] = 0;", "k.toml:9:1:"},
      {"N = 1;", "'N' is read-only"},
      {"int t = 0;", "'t' is declared twice"},
      {"shared float s[12289]; s[t] = 0;", "cannot launch: it has 49156 bytes of static shared memory"},
      {"__constant__ float c[16385]; b[t] = c[t];", "the limit is 64 KiB"},
      {"global float* p;", "there are no pointers"},
      {"global float4 v[n];", "there are no vector types"},
      {"__shared__ float s[N - 8];", "must be at least 1, not 0"},
      {"global int index[n]; a[index[t]] = 0;", "state the contents"},
      {"a[0 : 4] = b[0 : 2];", "cannot take a slice of 2"},
      {"for (int i = 0; i < 4; ++i) { return; }", "control flow is limited"},
      {"for (int i = 0; i < 4; ++i) i = 2;", "only the loop's header"},
      {"for (int i = 0; i < 4; i += 0) a[i] = 0;", "at most 256 trips"},
      {"static_assert(N % 3 == 0);", "static_assert(N % 3 == 0) fails"},
      {"cp_async(a[0], b[0]);", "must be in shared memory"},
      {"float c[8]; half x[8]; mma(c, x, x, 16, 16);", "as in mma(sum, a, b, m, n, k)"},
      {"float c[8]; shared half s[8]; wgmma(c, s[0], s[0], 64, 16, 16);", "wgmma needs sm_90"},
      {repeated("for (int i = 0; i < 2; ++i) ", 17) + ";", "nested more than 16 deep"},
      {repeated("{", 10000), "nested more than 64 deep"},
      {repeated("for (int i = 1; i < 1 << 30; i *= 2) ", 4) + "a[t] = 0;", "unrolls to more than"}};
  for (const auto& item : cases)
    EXPECT_TRUE(fails_with(item.second, [&] { workload_of_code(item.first); })) << item.first.substr(0, 80);
}

TEST(DescriptionReading, NoKeyIsIgnored) {
  const std::string text = description_of("a[t] = 0;");
  const std::vector<std::array<std::string, 3>> cases{
      {"parameters", "paramters", "k.toml:3: paramters: no such key here; did you mean 'parameters'?"},
      {"block", "blocks", "blocks: no such key here; did you mean 'block'?"},
      {"[kernel]", "[kernel]\nregister = 32", "did you mean 'registers'?"},
      {"version = 1", "version = 2", "upgrade roofcast"},
      {"version = 1", "", "starts with: version = 1"},
      {"N = 8", "N = nan", "not a finite number"},
      {"N = 8", "N = '8'", "expected a number"},
      {"grid = 64", "grid = 'n - n'", "must be from 1 to"},
      {"grid = 64", "grid = 'threadIdx.x'", "k.toml:5:20: unknown name"},
      {"\n'''\n", "", "k.toml:9:"}};
  for (const auto& item : cases)
    EXPECT_TRUE(fails_with(item[2], [&] { workload_of_text(replaced(text, item[0], item[1])); }));
  EXPECT_TRUE(fails_with("no parameter 'M'; did you mean 'N'?", [&] { workload_of_text(text, {{"M", 1}}); }));
  EXPECT_TRUE(fails_with("must be a whole number", [&] { workload_of_text(text, {{"N", 1.5}}); }));
}

TEST(DescriptionReading, WindowsTextGivesTheSameWorkloadAndLines) {
  const std::string text = read_file("models/kernels/transpose.toml");
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  const Workload plain = workload_of_text(text);
  const Workload other = workload_of_text(windows);
  EXPECT_EQ(fingerprint_of(plain), fingerprint_of(other));
  EXPECT_EQ(plain.sites.back().line, other.sites.back().line);
}

TEST(DescriptionReading, EachAccessHasItsOwnSite) {
  const Workload workload = workload_of_code("\nb[t] = a[2 * t];");
  std::vector<std::string> labels;
  for (const Operation& operation : workload.classes[0].operations) {
    if (operation.access < 0) continue;
    labels.push_back(workload.sites[operation.site].label);
    EXPECT_EQ(workload.sites[operation.site].line, 10);
  }
  EXPECT_EQ(labels, (std::vector<std::string>{"a[2 * t]", "b[t]"}));
}

}  // namespace
}  // namespace roofcast
