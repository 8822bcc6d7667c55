#include <charconv>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/access_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

LaneIndices parse_lanes(const std::string& list) {
  LaneIndices indices;
  for (std::string_view item : split(list, ',')) {
    item = trimmed(item);
    std::int64_t index = 0;
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), index);
    const bool inactive = item == "-";
    if (!inactive && (error != std::errc() || end != item.data() + item.size())) {
      fail("--lanes: '{}' is neither an index nor '-'", item);
    }
    indices.push_back(inactive ? std::nullopt : std::optional(index));
  }
  return indices;
}

struct AccessCommand {
  std::string space;
  Text index, lanes, active, card;
  std::optional<int> width_bytes, warp;
  std::optional<std::int64_t> offset_bytes;
  bool store = false, atomic = false;
  std::optional<Dim3> block;
  std::map<std::string, double> params;

  Options expression_options() {
    return {{active, "--active", "CONDITION", "Which threads make the access, as in 'threadIdx.x % 2 == 0'"},
            {block, "-b,--block", "The block's shape. Default: one warp along x"},
            {warp, "--warp", "NUMBER", "Which warp of the block. Default: 0"},
            {params, "-p,--param", "A constant of the expression"}};
  }

  Options options() {
    return Options{{space, "space", "SPACE", "global, local, shared or constant"},
                   {index, "index", "INDEX", "The element's index in C, from threadIdx, blockDim, lane and parameters"},
                   {lanes, "--lanes", "I0,...,I31", "Instead of an expression, 32 indices; - is an inactive lane"},
                   {width_bytes, "-w,--width", "BYTES", "The size of an element. Default: 4"},
                   {offset_bytes, "--offset", "Where the array starts, past a 256-byte boundary"},
                   {store, "--store", "A store, not a load"},
                   {atomic, "--atomic", "An atomic"}} +
           expression_options() + Options{{card, "-d,--device", "CARD", "A card, to get cycles too"}};
  }

  LaneIndices indices() {
    if (index && !lanes) return lane_indices({*index, active.value_or(""), block, warp.value_or(0), params});
    if (index || !lanes) fail("give either an index expression or --lanes");
    if (const std::string name = first_given(expression_options()); !name.empty())
      fail("{} goes with an index expression, not with --lanes", name);
    return parse_lanes(lanes.value_or(""));
  }

  int run(const Output& output) {
    const WarpAccessQuery query{.space = parse_access_space(space),
                                .direction = access_direction(store, atomic),
                                .width_bytes = width_bytes.value_or(bank_bytes),
                                .offset_bytes = offset_bytes.value_or(0),
                                .indices = indices()};
    output.print(report_of(warp_access(query, card ? find_target(*card).card : std::nullopt)));
    return 0;
  }
};

}  // namespace

Verb access_verb() {
  return verb_of<AccessCommand>(
      "access", "Draw one warp's access against sectors or banks, and count its cost",
      {"roofcast access global 'threadIdx.x + 1'",
       "roofcast access shared 'threadIdx.x * pitch + threadIdx.y' --block 16x16 --param pitch=16"});
}

}  // namespace roofcast::cli
