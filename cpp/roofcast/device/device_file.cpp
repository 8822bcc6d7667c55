#include "roofcast/device/device_file.hpp"

#include <filesystem>
#include <sstream>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/data_file.hpp"
#include "roofcast/device/draft.hpp"
#include "roofcast/device/names.hpp"

namespace roofcast {
namespace {

constexpr std::string_view carveouts_key = "architecture.carveouts_bytes";

/// A layer is one file of an inheritance chain.
struct Layer {
  std::string text;
  std::string path;
  bool is_architecture = false;
};

Layer layer_of(const BuiltInFile& file) {
  return {std::string(file.text), formatted("{}.toml", file.name), !file.folder.empty()};
}

Layer parent_layer(const std::string& parent, const Layer& child) {
  if (names_device_file(parent)) {
    const std::string path = (std::filesystem::path(child.path).parent_path() / parent).string();
    return {read_file(path, max_device_file_bytes), path};
  }
  return layer_of(parent == "common" || names_architecture(parent) ? architecture_file(parent) : card_file(parent));
}

void read_carveouts(const std::vector<std::string>& sizes, Architecture& architecture) {
  architecture.carveouts_bytes.clear();
  Device probe;  // A carve-out has the range of the largest.
  for (const std::string& size : sizes) {
    find_figure("architecture.shared_per_sm_bytes").assign(probe, parse_quantity(size, Unit::bytes));
    architecture.carveouts_bytes.push_back(probe.architecture.shared_per_sm_bytes);
  }
}

/// `name` is the entry's key in the table, and `key` has that of the table before it.
void read_entry(const TableReader& table, const std::string& name, const std::string& key, DeviceDraft& draft) {
  Device& device = draft.device();
  if (key == "name") {
    device.name = table.text(name);
  } else if (key == "title") {
    device.title = table.text(name);
  } else if (key == "host_link") {
    device.host_link = table.at(name, [link = table.text(name)] { return link_file(link).name; });
  } else if (key == "aliases") {
    device.aliases = table.texts(name);
  } else if (key == carveouts_key) {
    table.at(name, [&, sizes = table.texts(name)] { read_carveouts(sizes, device.architecture); });
  } else if (is_figure(key)) {
    const Figure& figure = find_figure(key);
    SourcedValue read = read_sourced_value(table, name, figure.unit);
    table.at(name, [&] { draft.state(figure, read.value, std::move(read.origin)); });
  } else {
    std::vector<std::string> keys = figure_keys();
    keys.insert(keys.end(), {"inherits", "name", "title", "host_link", "aliases", std::string(carveouts_key)});
    table.fail_at(name, "no such key here; " + suggestion(key, closest(key, keys, 3)));
  }
}

void read_table(const TableReader& table, const std::string& prefix, DeviceDraft& draft) {
  for (const std::string& name : table.keys()) {
    if (prefix.empty() && table.node(name).is_table() && !table.table(name).has("value") && name != "sm_count") {
      read_table(table.table(name), name + ".", draft);
    } else {
      read_entry(table, name, prefix + name, draft);
    }
  }
}

template <class Work>
auto in_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
}

DeviceDraft read_chain(const Layer& layer, int depth) {
  const TableReader table = parse_data_file(layer.text, layer.path);
  DeviceDraft draft;
  if (table.has("inherits")) {
    const Layer parent = table.at("inherits", [&, name = table.text("inherits")] {
      if (depth == max_inheritance_depth) fail("the chain is a circle, or longer than {} files", depth);
      return parent_layer(name, layer);
    });
    draft = read_chain(parent, depth + 1);
    // An architecture's measurements are of an SM that all its cards have.
    if (layer.is_architecture || !parent.is_architecture) draft.lend_measurements(draft.device().name);
  }
  Device& device = draft.device();
  device.name = std::filesystem::path(layer.path).stem().string();
  device.title.clear();
  device.aliases.clear();
  read_table(table.without("inherits"), "", draft);
  in_file(layer.path, [&] { draft.end_layer(); });
  if (device.title.empty()) device.title = device.name;
  return draft;
}

Device read_device(const Layer& layer) {
  DeviceDraft draft = read_chain(layer, 1);
  return in_file(layer.path, [&] { return std::move(draft).finish(); });
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string heading_text(const Device& device) {
  std::vector<std::string> aliases;
  aliases.reserve(device.aliases.size());
  for (const std::string& alias : device.aliases) aliases.push_back(toml_string(alias));
  std::string text = formatted("format = {}\nname = {}\ntitle = {}\naliases = [{}]\n", device_file_format,
                               toml_string(device.name), toml_string(device.title), joined(aliases));
  return device.host_link.empty() ? text : text + formatted("host_link = {}\n", toml_string(device.host_link));
}

std::string carveouts_text(const Architecture& architecture) {
  std::vector<std::string> sizes;
  sizes.reserve(architecture.carveouts_bytes.size());
  for (const std::int64_t bytes : architecture.carveouts_bytes) sizes.push_back(std::to_string(bytes));
  return formatted("carveouts_bytes = [{}]\n", joined(sizes));
}

}  // namespace

bool names_device_file(std::string_view name_or_path) {
  return lower_case(name_or_path).ends_with(".toml") || name_or_path.find('/') != std::string_view::npos;
}

Device parse_device(std::string_view text, const std::string& path) { return read_device({std::string(text), path}); }

Device load_device(const std::string& path) { return parse_device(read_file(path, max_device_file_bytes), path); }

Device load_device(const BuiltInFile& file) { return read_device(layer_of(file)); }

Architecture load_architecture(const BuiltInFile& file) { return read_chain(layer_of(file), 1).architecture(); }

std::string device_file_text(const Device& device) {
  return device_layer_text(device, "", [](const Figure&) { return true; });
}

std::string device_layer_text(const Device& device, std::string_view parent,
                              const std::function<bool(const Figure&)>& is_stated) {
  std::string text = heading_text(device);
  if (!parent.empty()) text += formatted("inherits = {}\n", toml_string(std::string(parent)));
  std::string_view open_table;
  for (const Figure& figure : figures()) {
    if (!is_stated(figure)) continue;
    const std::vector<std::string_view> path = split(figure.key, '.');
    if (path.size() > 1 && path.front() != open_table) {
      open_table = path.front();
      text += formatted("\n[{}]\n", open_table);
      if (open_table == "architecture") text += carveouts_text(device.architecture);
    }
    const Origin& origin = origin_of(device, figure.key);
    text += formatted("{} = {{ value = {}, kind = \"{}\", source = {} }}\n", path.back(), figure.value_in(device),
                      name_of(origin.kind), toml_string(origin.source));
  }
  return text;
}

}  // namespace roofcast
