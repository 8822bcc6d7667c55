"""A card's figures, by the tables of its device file."""

from .._result import Record


class Architecture(Record):
    """What all cards of one compute capability share."""

    compute_capability: int
    """As in sm_90."""
    schedulers: int
    """Warp schedulers per SM."""
    threads_per_sm: int
    """Resident threads."""
    threads_per_block: int
    """The largest block."""
    blocks_per_sm: int
    """Resident blocks."""
    barriers_per_sm: int
    """Named barriers; 0 where they do not limit."""
    registers_per_sm: int
    """32-bit registers."""
    registers_per_block: int
    """The most for one block."""
    registers_per_thread: int
    """The most for one thread."""
    register_allocation_unit: int
    """A warp's registers are a multiple of this."""
    l1_and_shared_bytes: int
    """L1 and shared memory together, per SM."""
    shared_per_sm_bytes: int
    """The largest carve-out."""
    shared_per_block_bytes: int
    """Per block, without opting in."""
    shared_opt_in_bytes: int
    """Per block, after opting in."""
    shared_reserved_bytes: int
    """What the driver adds to each block."""
    shared_allocation_bytes: int
    """A block's share is a multiple of this."""
    carveouts_bytes: list[int]
    """The shared-memory configurations of an SM."""


class Clocks(Record):
    """The SM clock."""

    boost_mhz: float
    """The datasheet's clock."""
    sustained_mhz: float
    """Under ordinary load."""
    fp32_load_mhz: float
    """With the FP32 pipe full."""
    tensor_load_mhz: float
    """With the tensor pipe full."""


class Lanes(Record):
    """The width of each pipe."""

    fp32: float
    """FP32 results per cycle and SM."""
    integer: float
    """Adds, logic and shifts per cycle and SM."""
    integer_multiply: float
    """Multiply-adds per cycle and SM."""
    fp16: float
    """FP16 pairs per cycle and SM."""
    bf16: float
    """BF16 pairs per cycle and SM."""
    fp64: float
    """FP64 results per cycle and SM."""
    special: float
    """Special functions per cycle and SM."""
    shuffle: float
    """Shuffled values per cycle and SM."""
    texture: float
    """Unfiltered fetches per cycle and SM."""
    texture_filtered: float
    """Bilinear fetches per cycle and SM."""


class TensorRates(Record):
    """Dense tensor rates; 0 where the card has no such instruction."""

    f16: float
    """FP16 flops per cycle and SM."""
    f16_f32: float
    """FP16 or BF16 flops per cycle and SM, with FP32 sums."""
    tf32: float
    """TF32 flops per cycle and SM."""
    f64: float
    """FP64 flops per cycle and SM."""
    i8: float
    """INT8 operations per cycle and SM."""
    f8: float
    """FP8 flops per cycle and SM, with FP16 sums."""
    f8_f32: float
    """FP8 flops per cycle and SM, with FP32 sums."""
    mma_share: float
    """The part of the rates that per-warp mma reaches."""


class Latencies(Record):
    """In cycles, when idle."""

    arithmetic: float
    """FP32 and integer arithmetic."""
    fp64: float
    """FP64 arithmetic."""
    special: float
    """A special function."""
    special_register: float
    """Reading a thread or block index."""
    shuffle: float
    """A warp shuffle."""
    tensor: float
    """Mma m16n8k16."""
    warp_group: float
    """Wgmma and its wait, beyond its pipe time."""
    branch: float
    """A taken branch, beyond its encoded stall."""
    barrier: float
    """A barrier of one warp."""
    shared: float
    """A shared load."""
    constant: float
    """A constant load that hits."""
    constant_miss: float
    """A constant load that hits the second constant cache."""
    texture: float
    """A texture fetch that hits L1."""
    l1: float
    """A load that hits L1."""
    l2: float
    """A load that hits L2."""
    dram: float
    """A load from DRAM."""


class SmFigures(Record):
    """An SM's own memories and paths."""

    shared_interval_cycles: float
    """Between two warps' shared accesses."""
    global_interval_cycles: float
    """Between two warps' accesses to L1."""
    pass_cycles: float
    """Per pass through the banks of L1 and shared memory."""
    barrier_warp_cycles: float
    """What each further warp adds to a barrier."""
    shared_atomic_cycles: float
    """Per pass of a shared atomic."""
    shared_retry_cycles: float
    """Per round of a compare-and-swap loop."""
    instruction_cache_bytes: float
    """The code that runs at full rate."""
    instruction_fetches_per_cycle: float
    """Instructions per SM from longer code."""
    constant_address_cycles: float
    """Per distinct address of a constant load."""
    constant_cache_bytes: float
    """The first constant cache."""
    l2_read_bytes_per_cycle: float
    """What one SM can read from L2."""
    l2_write_bytes_per_cycle: float
    """What one SM can write to L2."""


class L2Figures(Record):
    """The L2 cache."""

    bytes: float
    """Capacity."""
    partitions: float
    """Parts that each keep a copy of what they read."""
    read_bytes_per_cycle: float
    """Read rate of the whole card."""
    write_bytes_per_cycle: float
    """Write rate of the whole card."""
    read_requests_per_cycle: float
    """Reads of one sector each."""
    write_requests_per_cycle: float
    """Writes of one sector each."""
    partial_writes_per_cycle: float
    """Writes of part of a sector."""
    atomic_sectors_per_cycle: float
    """Atomics on different lines."""
    atomic_line_cycles: float
    """Between two atomics on one line."""
    atomic_address_cycles: float
    """Between two floating-point atomics on one address."""
    merging_sms: float
    """SMs whose simultaneous reads of a sector become one."""
    queue_cycles: float
    """Latency added at half load."""


class DramFigures(Record):
    """The card's memory."""

    bytes: float
    """Capacity."""
    reported_bytes: float
    """What the driver reports of it."""
    bytes_per_second: float
    """The datasheet's bandwidth."""
    read_efficiency: float
    """The share of it that reads reach."""
    write_efficiency: float
    """The share that writes reach."""
    copy_efficiency: float
    """The share that a copy reaches."""
    scattered_efficiency: float
    """The share that reads at random places reach."""
    ecc: float
    """1 where a partial write must first read its sector."""
    access_bytes: float
    """The least that one access moves."""
    queue_cycles: float
    """Latency added at half load."""
    write_drain_cycles: float
    """Latency added if all the time went to writes."""


class DispatchFigures(Record):
    """Starting launches and blocks."""

    launch_seconds: float
    """Between empty kernels in a graph."""
    stream_launch_seconds: float
    """Between empty kernels in a stream."""
    event_launch_seconds: float
    """Between two events round an empty kernel."""
    profiled_seconds: float
    """The part of the gap between launches that a profiler counts as the kernel's."""
    blocks_per_cycle: float
    """Blocks that the whole card starts."""
    turnover_cycles: float
    """From a block's end until its successor runs."""
    warp_start_cycles: float
    """What each further warp adds to the turnover."""


class ClusterFigures(Record):
    """Clusters of blocks."""

    max_blocks: float
    """The largest cluster; 1 where there are none."""
    sm_share: float
    """The share of the SMs that take clusters of over two blocks."""
    blocks_per_sm: float
    """Resident blocks of a launch with clusters."""
    latency_cycles: float
    """A load from another block's shared memory."""
    sector_cycles: float
    """Per sector between two SMs."""
