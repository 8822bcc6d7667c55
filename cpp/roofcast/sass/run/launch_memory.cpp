#include "roofcast/sass/run/launch_memory.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/sass/decode/driver_bank.hpp"
#include "roofcast/sass/decode/windows.hpp"
#include "roofcast/sass/run/contents.hpp"

namespace roofcast::sass {
namespace {

constexpr u64 first_external_function = start_of(code_region) + (u64{1} << 31);
}  // namespace

LaunchMemory::LaunchMemory(const DecodedKernel& kernel, const BoundLaunch& launch)
    : kernel_(kernel),
      launch_(launch),
      banks_(constant_bank_count),
      buffers_(launch.buffers),
      argument_buffers_(buffers_.size()),
      first_buffers_(kernel.forms.size(), -1),
      starts_bytes_{0} {
  constexpr i64 buffer_alignment_bytes = 256;
  for (const BoundBuffer& each : buffers_)
    starts_bytes_.push_back(starts_bytes_.back() + round_up(each.buffer.bytes, buffer_alignment_bytes));
  for (const auto& [index, bytes] : kernel.code.constant_banks) {
    if (index > 0 && index < constant_bank_count) banks_[index] = bytes;
  }
  for (const auto& [name, bytes] : launch.variables) {
    const auto place = kernel.code.constant_offsets.find(name);
    if (place == kernel.code.constant_offsets.end() || !bytes) continue;
    write_bytes(banks_[variable_bank], place->second, *bytes);
    constants_given_ = true;
  }
  for (const auto& [offset, name] : kernel.code.constant_symbols)
    write_number(banks_[symbol_bank], offset, symbol_address(name), 8);
  const int workspace = extra_buffer("grid barrier", grid_workspace_bytes, Element::u32);
  buffers_[workspace].contents.kind = Contents::Kind::ramp;
  banks_[0] = parameter_bank(kernel, launch, buffer_address(workspace));
}

u64 LaunchMemory::symbol_address(const std::string& name) {
  const KernelCode& code = kernel_.code;
  if (const auto variable = code.symbol_bytes.find(name); variable != code.symbol_bytes.end()) {
    return buffer_address(variable_buffer(name, variable->second));
  }
  if (const auto label = code.labels.find(name); label != code.labels.end())
    return start_of(code_region) + label->second;
  external_functions_.push_back(name);
  return first_external_function + external_functions_.size() - 1;
}

std::string_view LaunchMemory::external_function(u64 address) const {
  const u64 index = address - first_external_function;
  return index < external_functions_.size() ? external_functions_[index] : std::string_view{};
}

int LaunchMemory::extra_buffer(const std::string& name, i64 bytes, Element element) {
  const auto [place, added] = extra_buffers_.try_emplace(name, static_cast<int>(buffers_.size()));
  if (added) buffers_.push_back({{name, bytes}, {.element = element}});
  return place->second;
}

int LaunchMemory::variable_buffer(const std::string& name, i64 bytes) {
  const int index = extra_buffer(name, bytes, Element::i32);
  Contents& contents = buffers_[index].contents;
  contents.typed = false;
  if (const auto copied = launch_.variables.find(name); copied != launch_.variables.end()) {
    contents.bytes = copied->second;
  } else if (const auto initial = kernel_.code.symbol_contents.find(name);
             initial != kernel_.code.symbol_contents.end()) {
    contents.bytes = std::make_shared<const std::string>(initial->second);
  }
  if (contents.bytes) contents.kind = Contents::Kind::data;
  return index;
}

void LaunchMemory::join_table(TracedAccess& access) {
  if (access.buffer >= argument_buffers_) return;
  int& first = first_buffers_[access.form];
  if (first < 0) first = access.buffer;
  if (first == access.buffer) return;
  access.first.base_bytes += starts_bytes_[access.buffer] - starts_bytes_[first];
  access.buffer = first;
  buffers_[first].buffer.bytes = 0;  // Its size no longer bounds what is read of it.
}

int LaunchMemory::buffer_at(u64 address) {
  const u64 index = region_of(address) - region_of(buffer_address(0));
  return index < buffers_.size() ? static_cast<int>(index)
                                 : extra_buffer(std::string(stray_buffer_name), 0, Element::i32);
}

int LaunchMemory::texture_buffer(u32 handle) {
  if (const u64 index = handle - texture_handle(0); index < argument_buffers_) return static_cast<int>(index);
  const auto first = std::find_if(buffers_.begin(), buffers_.end(),
                                  [](const BoundBuffer& each) { return each.buffer.texel_bytes > 0; });
  return first == buffers_.end() ? extra_buffer(std::string(stray_buffer_name), 0, Element::f32)
                                 : static_cast<int>(first - buffers_.begin());
}

int LaunchMemory::mapped_buffer(u64 address) {
  if (region_of(address) == parameter_region) {
    const auto offset = static_cast<i64>(address - start_of(parameter_region));
    address = read_bytes(banks_[0], offset, 4) | u64{read_bytes(banks_[0], offset + 4, 4)} << 32;
    if (address == 0) address = offset;
  }
  const u64 index = region_of(address) - region_of(buffer_address(0));
  if (index < buffers_.size() && !buffers_[index].tensor_map.box.empty()) return static_cast<int>(index);
  // Blocks that build their own maps put them a few maps apart, so the low bits tell the tensors apart.
  constexpr u64 map_bytes = 128, maps = 8;
  return extra_buffer(formatted("tensor map {}", address / map_bytes % maps), 0, Element::f16);
}

Taint LaunchMemory::assumed_taint(std::string_view assumption) {
  const auto found = assumption.empty() ? sources_.end() : std::find(sources_.begin(), sources_.end(), assumption);
  const auto index = static_cast<int>(found - sources_.begin());
  if (found == sources_.end()) sources_.emplace_back(assumption);
  if (!assumption.empty()) guessed_sources_ |= taint::source(index);
  return taint::source(index);
}

Taint LaunchMemory::buffer_taint(int buffer) {
  const auto [place, added] = buffer_taints_.try_emplace(buffer);
  if (!added) return place->second;
  const auto& [name, contents] = std::tie(buffers_[buffer].buffer.name, buffers_[buffer].contents);
  std::string assumption;
  if (contents.kind == Contents::Kind::unstated) {
    assumption = formatted("the contents of {}, taken to be {}", name, describe_unstated(contents.element));
    assumption += buffer < argument_buffers_ ? "; state them in the argument, as in i32[N]:random(K), or pass the array"
                  : name == stray_buffer_name ? "; pass every buffer that the kernel reaches among its arguments"
                                              : "; initialise it in the source, or run the whole program";
  }
  place->second = assumed_taint(assumption);
  if (contents.kind == Contents::Kind::unstated || contents.kind == Contents::Kind::uniform)
    random_sources_ |= place->second;
  if (contents.kind == Contents::Kind::data) given_sources_ |= place->second;
  if (contents.element >= Element::f8 || !contents.typed) real_sources_ |= place->second;
  return place->second;
}

Taint LaunchMemory::constant_taint(int bank, u32 word) {
  if (bank != variable_bank || word != 0 || constants_given_) return 0;
  return assumed_taint(
      "__constant__ variables, taken to hold their initial value of zero; initialise them in the source, or run the "
      "whole program");
}

std::vector<std::string> LaunchMemory::guesses(Taint from) const {
  std::vector<std::string> found;
  for (int i = 0; i < std::ssize(sources_); ++i) {
    if ((from & taint::source(i)) != 0 && !sources_[i].empty()) found.push_back(sources_[i]);
  }
  return found;
}

}  // namespace roofcast::sass
