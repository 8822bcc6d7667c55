// This file gets a program ready to run over the stand-in.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/job/recorder/messages.hpp"
#include "roofcast/job/recorder/program.hpp"
#include "roofcast/toolchain/cache.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::recorder {
namespace {

namespace fs = std::filesystem;
using toolchain::environment_variable;

constexpr const char* runtime_file = "libroofcast_runtime.so";
constexpr std::array library_faces{"libcublas.so.12", "libcublas.so.13", "libcublasLt.so.12", "libcublasLt.so.13",
                                   "libcudnn.so.9"};

/// Looks in a build, an installation, and a wheel's environment.
fs::path stand_in_folder(const RunOptions& options) {
  std::error_code ignored;
  const fs::path own = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  std::vector<fs::path> places{options.stand_in_folder, own / "stand-in", own / "../lib/roofcast/stand-in"};
  for (const auto& python : fs::directory_iterator(own / "../lib", ignored)) {
    for (const char* packages : {"site-packages", "dist-packages"})
      places.push_back(python.path() / packages / "roofcast/stand-in");
  }
  for (const fs::path& place : places) {
    if (!place.empty() && fs::exists(place / runtime_file, ignored)) return fs::canonical(place);
  }
  fail("the stand-in runtime, {}, is not installed with this roofcast; it is built on Linux only", runtime_file);
}

std::string path_of_program(const std::string& name) {
  std::error_code ignored;
  const auto runs = [&](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
  };
  if (contains(name, "/") && runs(name)) return name;
  const std::string folders = contains(name, "/") ? "" : environment_variable("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    if (!folder.empty() && runs(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  if (runs(name)) return "./" + name;
  if (!fs::exists(name, ignored)) fail("cannot run {}: there is no such program", name);
  fail("cannot run {}: it is not executable{}", name, name.ends_with(".py") ? "; put python before it" : "");
}

std::string before_inherited(const std::string& name, const std::string& value) {
  const std::string inherited = environment_variable(name.c_str());
  return formatted("{}={}{}{}", name, value, inherited.empty() ? "" : ":", inherited);
}

/// The stand-in is linked too, so that calls of the driver and the libraries need no further options.
std::string compiled_program(const std::string& source, const Device& device, const RunOptions& options,
                             const toolchain::ScratchFolder& folder) {
  read_file(source);  // This names a missing file better than nvcc does.
  const std::string program = folder.path(fs::path(source).stem().string() + ".out");
  const std::string target = fullest_target(device.architecture.compute_capability).name();
  std::vector<std::string> words{"-O2", "-lineinfo", "--extended-lambda", "-o", program, source};
  // The PTX lets a saved recording be predicted for newer cards.
  const std::string plain = std::to_string(device.architecture.compute_capability);
  words.push_back(formatted("-gencode=arch=compute_{},code={}", after(target, "_"), target));
  words.push_back(formatted("-gencode=arch=compute_{0},code=compute_{0}", plain));
  for (const std::string& option : options.nvcc_options) {
    for (const std::string_view word : split(option, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  words.insert(words.end(), {"-L" + stand_in_folder(options).string(), formatted("-l:{}", runtime_file)});
  // The nvcc of NVIDIA's wheels looks for its runtime in lib64, but has it in lib.
  const fs::path libraries = fs::canonical(toolchain::find_tool("nvcc")).parent_path() / "../lib";
  const toolchain::Outcome outcome = toolchain::run({"nvcc", words, "", {before_inherited("LIBRARY_PATH", libraries)}});
  if (!outcome.succeeded) fail("nvcc cannot build {}:{}", source, outcome.complaint());
  return program;
}

}  // namespace

PlainPath::PlainPath(std::string folder) : path_(std::move(folder)) {
  constexpr std::size_t longest_bytes = 90;  // A socket's address holds about a hundred.
  if (path_.size() <= longest_bytes && path_.find_first_of(" :;$") == std::string::npos) return;
  descriptor_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) fail("cannot open {}: {}", path_, std::generic_category().message(errno));
  path_ = formatted("/proc/{}/fd/{}", getpid(), descriptor_);
}

PlainPath::~PlainPath() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::vector<std::string> runnable_command(std::vector<std::string> command, const Device& device,
                                          const RunOptions& options, const toolchain::ScratchFolder& folder) {
  if (command.empty() || command.front().empty()) fail("there is no command to run");
  std::string& program = command.front();
  if (!program.ends_with(".cu") && !options.nvcc_options.empty())
    fail("nvcc options apply only to CUDA source, and {} is not a .cu file", program);
  program = program.ends_with(".cu") ? compiled_program(program, device, options, folder) : path_of_program(program);
  return command;
}

toolchain::Child::Start over_stand_in(const std::vector<std::string>& command, const RunOptions& options,
                                      const toolchain::ScratchFolder& folder, const PlainPath& plain) {
  const std::string& program = command.front();
  std::error_code ignored;
  const std::string bytes = fs::file_size(program, ignored) < max_file_bytes ? read_file(program) : "";
  const auto names = [&](std::string_view text) { return contains(bytes, text); };

  // The real cuBLAS and cuDNN stay where other libraries ask for them, because those need more of them than the
  // stand-in has; its functions still come first.
  std::vector<std::string> files{runtime_file,      "libcuda.so.1",    "libcuda.so",
                                 "libcudart.so.12", "libcudart.so.13", "libnvidia-ml.so.1"};
  const bool needs_real = names("libcusolver") || names("libtorch");
  std::copy_if(library_faces.begin(), library_faces.end(), std::back_inserter(files),
               [&](const char* file) { return !needs_real && names(file); });
  const fs::path installed = stand_in_folder(options), links = plain.libraries();
  fs::create_directory(links);
  for (std::string& file : files) {
    fs::create_symlink(installed / file, links / file);
    file = links / file;
  }
  std::vector<std::string> variables{before_inherited("LD_PRELOAD", joined(files, ":")),
                                     before_inherited("LD_LIBRARY_PATH", links),
                                     formatted("TRITON_LIBCUDA_PATH={}", links.string()),
                                     formatted("CUDA_VISIBLE_DEVICES={}", messages::card_uuid),
                                     "NVTX_INJECTION64_PATH=" + files.front(),
                                     formatted("{}={}", messages::socket_variable, plain.socket())};
  const std::string mark = variables.emplace_back("ROOFCAST_RUN=" + folder.path());
  // Autotuners store their choices, and those made on predicted times must not reach runs on a real card.
  const auto cache = [&](const char* name) {
    const std::string kept = toolchain::cache_folder(name);
    return fs::absolute(kept.empty() ? folder.path(name) : kept).string();
  };
  variables.push_back("TRITON_CACHE_DIR=" + cache("triton"));
  variables.push_back("TORCHINDUCTOR_CACHE_DIR=" + cache("inductor"));
  return {.words = command, .variables = variables, .mark = mark, .output_to_errors = options.output_to_errors};
}

}  // namespace roofcast::recorder
