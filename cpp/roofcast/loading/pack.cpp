#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/description/description.hpp"
#include "roofcast/loading/compiled_kernel.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/loading/logged_description.hpp"

namespace roofcast {
namespace {

constexpr int pack_format = 1;

// The fields are the format, the origin's own fields, the register limit, then pairs of compute capability and listing.
constexpr std::size_t fixed_pack_fields = 3;

int packed_number(std::string_view text) { return static_cast<int>(leading_number(text).value_or(0) & 0xffff); }

// A description's fields go on with those of its records. An empty figure is unknown.
constexpr std::size_t record_fields = 8;

toolchain::Fields description_fields(const Description& description) {
  toolchain::Fields fields{"description", "", description.path(), description.text()};
  const auto* logged = dynamic_cast<const LoggedDescription*>(&description);
  if (logged == nullptr) return fields;
  const auto text = [](std::optional<std::int64_t> figure) { return figure ? std::to_string(*figure) : std::string(); };
  for (const KernelRecord& record : logged->records()) {
    fields.insert(fields.end(), {record.name, record.arch, text(record.registers), text(record.static_shared_bytes),
                                 text(record.stack_bytes), text(record.spill_store_bytes),
                                 text(record.spill_load_bytes), text(record.barriers)});
  }
  return fields;
}

std::shared_ptr<const Kernel> unpack_description(const toolchain::Fields& fields) {
  auto description = parse_description(fields[3], fields[2]);
  std::vector<KernelRecord> records;
  for (std::size_t i = 4; i + record_fields <= fields.size(); i += record_fields) {
    const auto figure = [&](std::size_t offset) { return leading_number(fields[i + offset]); };
    records.push_back({fields[i], fields[i + 1], figure(2), figure(3), figure(4), figure(5), figure(6), figure(7)});
  }
  if (records.empty()) return description;
  return std::make_shared<LoggedDescription>(std::move(description), std::move(records), std::vector<std::string>{});
}

OriginPointer unpack_origin(const toolchain::Fields& fields) {
  const std::string& kind = fields[0];
  const std::string& name = fields[1];
  const std::string& path = fields[2];
  const std::string& bytes = fields[3];
  if (kind == "source") return unpack_source_origin(fields);
  if (kind == "ptx") return ptx_origin(bytes, path, name);
  if (kind == "binary") return binary_origin(toolchain::Binary(bytes, path), name);
  return disassembly_origin(bytes, path, name);
}

}  // namespace

std::string pack(const Kernel& kernel) {
  toolchain::Fields fields{std::to_string(pack_format), "", "0"};
  if (const auto* description = dynamic_cast<const Description*>(&kernel)) {
    fields[1] = toolchain::encode_fields(description_fields(*description));
  } else if (const auto* compiled = dynamic_cast<const CompiledKernel*>(&kernel)) {
    fields[1] = toolchain::encode_fields(compiled->origin().fields());
    fields[2] = std::to_string(compiled->register_limit());
    for (auto& [architecture, listing] : compiled->listings_so_far()) {
      fields.insert(fields.end(), {std::to_string(architecture), std::move(listing)});
    }
  } else {
    fail("{} was not made by load, so it cannot be packed", kernel.name());
  }
  return toolchain::encode_fields(fields);
}

std::shared_ptr<const Kernel> unpack(std::string_view bytes) {
  const auto fields = toolchain::decode_fields(bytes).value_or(toolchain::Fields{});
  if (!fields.empty() && packed_number(fields[0]) > pack_format)
    fail("the kernel was packed by a newer roofcast; upgrade this one");
  const auto origin = fields.size() < fixed_pack_fields ? std::nullopt : toolchain::decode_fields(fields[1]);
  if (!origin || origin->size() < 4) fail("the packed kernel is damaged");
  if (origin->front() == "description") return unpack_description(*origin);
  CompiledKernel::Listings listings;
  for (std::size_t i = fixed_pack_fields; i + 1 < fields.size(); i += 2)
    listings[packed_number(fields[i])] = fields[i + 1];
  return std::make_shared<const CompiledKernel>(unpack_origin(*origin), packed_number(fields[2]), listings);
}

}  // namespace roofcast
