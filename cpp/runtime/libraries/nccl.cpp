// This is NCCL for one rank, for which every collective is a copy, or nothing if it is in place.
#include <deque>

#include "copies.hpp"
#include "libraries/numbers.hpp"
#include "memory.hpp"

namespace roofcast::runtime::nccl {
namespace {

// These are values of ncclResult_t.
constexpr int success = 0, cuda_error = 1, invalid_argument = 4, invalid_usage = 5;
constexpr int claimed_version = 22809;
constexpr int built_in_operations = 5, no_colour = -1;
constexpr const char* one_rank_only =
    "roofcast stands in for one GPU, so NCCL can have only one rank. Run one process, as with "
    "`torchrun --nproc-per-node 1`; the time of communication is then not counted.";

// These are indexed by ncclDataType_t.
constexpr std::array<size_t, 12> element_bytes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
constexpr std::array data_types{real_i8,  -1,       real_i32, -1,        real_i64,  -1,
                                real_f16, real_f32, real_f64, real_bf16, real_e4m3, real_e5m2};

struct UniqueId {
  std::array<char, 128> bytes;
};

struct Communicator {
  std::vector<library::Array> factors;  ///< The program's own operations multiply by these before they add.
  std::deque<Data> sent;                ///< These two wait for each other.
  std::deque<Data> receiving;
};

thread_local const char* last_error = "";

int create(Communicator** place, int ranks, int rank) {
  if (place == nullptr || rank < 0 || rank >= ranks) return invalid_argument;
  if (ranks == 1) return *place = new Communicator, success;
  last_error = one_rank_only;
  driver_call([] { send(messages::Remark{messages::Remark::Kind::warning}, {}, one_rank_only); });
  return invalid_usage;
}

int pass_on(Data from, Data to, size_t count, unsigned type, int peer, const Communicator* communicator,
            Stream* stream) {
  if (communicator == nullptr || type >= element_bytes.size() || peer != 0) return invalid_argument;
  if (from == to || count == 0) return success;
  const int status = driver_call(
      [&] { submit(stream, copying({address_of(to)}, {address_of(from)}, {count * element_bytes[type]}), copy_node); });
  return status == 0 ? success : cuda_error;
}

int answer(const Communicator* communicator, int* place, int value) {
  return communicator == nullptr || place == nullptr ? invalid_argument : (*place = value, success);
}

}  // namespace

ROOFCAST_EXPORT int ncclGetVersion(int* version) {
  return version == nullptr ? invalid_argument : (*version = claimed_version, success);
}
ROOFCAST_EXPORT int ncclGetUniqueId(UniqueId* id) { return id == nullptr ? invalid_argument : (*id = {}, success); }
ROOFCAST_EXPORT const char* ncclGetLastError() { return last_error; }
ROOFCAST_EXPORT const char* ncclGetErrorString(int status) {
  if (status == invalid_usage) return one_rank_only;
  return status == success ? "no error" : status == invalid_argument ? "invalid argument" : "unhandled cuda error";
}

ROOFCAST_EXPORT int ncclCommInitRank(Communicator** place, int ranks, UniqueId /*id*/, int rank) {
  return create(place, ranks, rank);
}
ROOFCAST_ALIAS(ncclCommInitRankConfig, ncclCommInitRank);
ROOFCAST_EXPORT int ncclCommInitRankScalable(Communicator** place, int ranks, int rank) {
  return create(place, ranks, rank);
}
ROOFCAST_EXPORT int ncclCommInitAll(Communicator** places, int ranks) { return create(places, ranks, 0); }
ROOFCAST_EXPORT int ncclCommSplit(Data /*parent*/, int colour, int /*key*/, Communicator** place) {
  return colour == no_colour && place != nullptr ? (*place = nullptr, success) : create(place, 1, 0);
}
ROOFCAST_EXPORT int ncclCommDestroy(const Communicator* communicator) { return delete communicator, success; }
ROOFCAST_ALIAS(ncclCommAbort, ncclCommDestroy);

ROOFCAST_EXPORT int ncclCommCount(const Communicator* communicator, int* count) {
  return answer(communicator, count, 1);
}
ROOFCAST_EXPORT int ncclCommUserRank(const Communicator* communicator, int* rank) {
  return answer(communicator, rank, 0);
}
ROOFCAST_ALIAS(ncclCommCuDevice, ncclCommUserRank);
ROOFCAST_ALIAS(ncclCommGetAsyncError, ncclCommUserRank);

ROOFCAST_EXPORT int ncclMemAlloc(Address* place, size_t bytes) {
  return driver_call([&] { put(place, allocate(bytes, Allocation::Kind::device)); }) == 0 ? success : cuda_error;
}
ROOFCAST_EXPORT int ncclMemFree(Address address) {
  return driver_call([&] { release(address); }) == 0 ? success : cuda_error;
}
ROOFCAST_EXPORT int ncclCommRegister(Data /*communicator*/, Data buffer, size_t /*bytes*/, Data* handle) {
  return handle == nullptr ? invalid_argument : (*handle = buffer, success);
}
ROOFCAST_ALIAS(ncclCommWindowRegister, ncclCommRegister);

ROOFCAST_EXPORT int ncclGroupStart() { return success; }
ROOFCAST_ALIAS(ncclGroupEnd, ncclGroupStart);
ROOFCAST_ALIAS(ncclCommFinalize, ncclGroupStart);
ROOFCAST_ALIAS(ncclCommRevoke, ncclGroupStart);
ROOFCAST_ALIAS(ncclCommDeregister, ncclGroupStart);
ROOFCAST_ALIAS(ncclCommWindowDeregister, ncclGroupStart);
ROOFCAST_ALIAS(ncclRedOpDestroy, ncclGroupStart);

ROOFCAST_EXPORT int ncclRedOpCreatePreMulSum(int* operation, Data factor, unsigned type, int on_host,
                                             Communicator* communicator) {
  if (communicator == nullptr || type >= data_types.size() || data_types[type] < 0) return invalid_argument;
  communicator->factors.push_back(scalar_at(factor, data_types[type], on_host == 0));
  return answer(communicator, operation, built_in_operations + static_cast<int>(communicator->factors.size()) - 1);
}

ROOFCAST_EXPORT int ncclReduce(Data from, Data to, size_t count, unsigned type, unsigned operation, int root,
                               const Communicator* communicator, Stream* stream) {
  if (operation < built_in_operations || count == 0) return pass_on(from, to, count, type, root, communicator, stream);
  const size_t own = operation - built_in_operations;
  if (communicator == nullptr || own >= communicator->factors.size() || type >= data_types.size() || root != 0)
    return invalid_argument;
  const auto array = [&](Data data) {
    return library::Array{address_of(data), number_of(data_types[type]), static_cast<std::int64_t>(count), 1, 1, 1};
  };
  const library::Combination scaled{communicator->factors[own], array(from), library::constant(0), {}, array(to)};
  const library::VectorCall call{library::VectorOperation::copy, scaled.z.rows,
                                 timed_type(scaled.z.type).value_or(library::DataType::f32)};
  return record_call(call, {from, to}, stream, scaled) ? success : cuda_error;
}
ROOFCAST_EXPORT int ncclAllReduce(Data from, Data to, size_t count, unsigned type, unsigned operation,
                                  const Communicator* communicator, Stream* stream) {
  return ncclReduce(from, to, count, type, operation, 0, communicator, stream);
}
ROOFCAST_ALIAS(ncclReduceScatter, ncclAllReduce);

ROOFCAST_EXPORT int ncclBroadcast(Data from, Data to, size_t count, unsigned type, int root,
                                  const Communicator* communicator, Stream* stream) {
  return pass_on(from, to, count, type, root, communicator, stream);
}
ROOFCAST_ALIAS(ncclGather, ncclBroadcast);
ROOFCAST_ALIAS(ncclScatter, ncclBroadcast);
ROOFCAST_EXPORT int ncclBcast(Data buffer, size_t count, unsigned type, int root, const Communicator* communicator,
                              Stream* stream) {
  return pass_on(buffer, buffer, count, type, root, communicator, stream);
}
ROOFCAST_EXPORT int ncclAllGather(Data from, Data to, size_t count, unsigned type, const Communicator* communicator,
                                  Stream* stream) {
  return pass_on(from, to, count, type, 0, communicator, stream);
}
ROOFCAST_ALIAS(ncclAlltoAll, ncclAllGather);

// The rank can only send to itself, which happens once both ends have been given.
#define ROOFCAST_END(name, own, other, from, to)                                                           \
  ROOFCAST_EXPORT int name(Data buffer, size_t count, unsigned type, int peer, Communicator* communicator, \
                           Stream* stream) {                                                               \
    if (communicator == nullptr || peer != 0) return invalid_argument;                                     \
    if (communicator->other.empty()) return communicator->own.push_back(buffer), success;                  \
    const Data waiting = communicator->other.front();                                                      \
    communicator->other.pop_front();                                                                       \
    return pass_on(from, to, count, type, peer, communicator, stream);                                     \
  }
ROOFCAST_END(ncclSend, sent, receiving, buffer, waiting)
ROOFCAST_END(ncclRecv, receiving, sent, waiting, buffer)

}  // namespace roofcast::runtime::nccl
