#include "roofcast/job/values/library_work.hpp"

#include "roofcast/job/values/host_work.hpp"

namespace roofcast::values {
namespace {

sass::Element result_element(const library::LibraryCall& call) {
  using sass::Element;
  constexpr std::array elements{Element::f16, Element::bf16, Element::f32, Element::f32, Element::f64,
                                Element::i8,  Element::f8,   Element::f32, Element::f64};
  const auto* product = std::get_if<library::Gemm>(&call);
  if (product != nullptr && product->f32_result) return Element::f32;
  return elements.at(static_cast<std::size_t>(std::visit([](const auto& kind) { return kind.dtype; }, call)));
}

}  // namespace

std::shared_ptr<Work> library_work(const CallStep& call) {
  std::vector<HostOperand> operands;
  for (const library::Operand& operand : library::operands_of(call.call)) {
    const std::uint64_t address = operands.size() < call.addresses.size() ? call.addresses[operands.size()] : 0;
    const MemoryRange range{address, address == 0 ? 0 : static_cast<std::int64_t>(operand.bytes)};
    operands.push_back({range, operand.read, operand.written, {result_element(call.call), true}});
  }
  return host_work(library::name_of(call.call), std::move(operands));
}

}  // namespace roofcast::values
