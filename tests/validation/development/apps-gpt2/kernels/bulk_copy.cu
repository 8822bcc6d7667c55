// Copies through shared memory with the copy engine, one chunk at a time per block.
extern "C" __global__ void bulk_copy(const char* in, char* out, int chunk_bytes, int chunks) {
  extern __shared__ __align__(128) char chunk[];
  __shared__ unsigned long long arrival;
  if (threadIdx.x != 0) return;
  unsigned barrier = __cvta_generic_to_shared(&arrival), buffer = __cvta_generic_to_shared(chunk), phase = 0;
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(barrier) : "memory");
  for (size_t i = blockIdx.x; i < chunks; i += gridDim.x, phase ^= 1) {
    asm volatile(
        "{ .reg .pred done;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %2;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%3], %2, [%0];"
        "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %5; @!done bra again;"
        "cp.async.bulk.global.shared::cta.bulk_group [%4], [%1], %2;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; }" ::"r"(barrier),
        "r"(buffer), "r"(chunk_bytes), "l"(in + i * chunk_bytes), "l"(out + i * chunk_bytes), "r"(phase)
        : "memory");
  }
}
