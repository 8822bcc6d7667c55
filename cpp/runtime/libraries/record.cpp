#include "record.hpp"

#include "copies.hpp"
#include "memory.hpp"
#include "shared_pages.hpp"

namespace roofcast::runtime {

bool record_call(const library::LibraryCall& call, const std::vector<const void*>& operands, void* stream,
                 const library::Computation& computation) {
  std::string tail(reinterpret_cast<const char*>(&computation), sizeof computation);
  tail.append(reinterpret_cast<const char*>(operands.data()), operands.size() * sizeof(Address));
  const size_t formula_bytes = std::visit([](const auto& formula) { return sizeof formula; }, computation);
  return 0 == driver_call([&] {
           ensure_context();
           submit(static_cast<Stream*>(stream), [call, tail, formula_bytes](const messages::Queue& queue) {
             share_host_memory_in(std::string_view(tail).substr(0, formula_bytes));
             hand_over_pages();
             send(messages::Call{call}, queue, tail);
           });
         });
}

bool record_call_for_host(const library::LibraryCall& call, const std::vector<const void*>& operands, void* stream,
                          library::Reduction reduction, void* result) {
  return 0 == driver_call([&] {
           // Nothing else has values at the handles' addresses.
           constexpr Address widest_bytes = 16;
           static const Address place = (new_handle() + widest_bytes) / widest_bytes * widest_bytes;
           reduction.result.address = place;
           require(record_call(call, operands, stream, reduction));
           wait_for(static_cast<Stream*>(stream));
           read_values(static_cast<char*>(result), place, bytes_of(reduction.result.type));
         });
}

}  // namespace roofcast::runtime
