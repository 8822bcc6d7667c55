// These costs are what the libraries' kernels take beyond a card's own figures. models/library-costs.toml has the
// fitted values, and a cost that it leaves out has the default below, which adds nothing to those figures.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "roofcast/shape/shape.hpp"

namespace roofcast::library {

/// Holds the costs of a family of kernels in which a block works through one tile of C, a step of K at a time.
struct TileCosts {
  double pipe_share = 1;  ///< of the arithmetic pipe's peak, in the main loop
  /// An SM moves operands through shared memory at this rate, or at that of its port from L2.
  double feed_bytes_per_cycle = std::numeric_limits<double>::infinity();
  double step_cycles = 0;     ///< the least that one step takes a block
  double sharing_sms = 1;     ///< that one read from L2 serves, by multicast or through L1
  double dram_share = 1;      ///< of the card's streaming rate
  double start_cycles = 0;    ///< once a launch
  double tile_cycles = 0;     ///< between the main loops of two tiles
  double store_exposure = 1;  ///< the share of a tile's stores that no arithmetic hides
  double split_cycles = 0;    ///< before the pieces of a split K are added up
  double overlap_exponent = ShapeConstants{}.sm_overlap_exponent;  ///< of the norm in which the limits combine
};

/// Holds the costs of a family of kernels that stream through memory.
struct PassCosts {
  double start_cycles = 0;
  double element_cycles = 0;  ///< of one SM
  double dram_share = 1;
  double overlap_exponent = std::numeric_limits<double>::infinity();  ///< of the norm in which the limits combine
};

struct FourierCosts {
  double block_point_cycles = 0;  ///< that a block takes for each point of its transform, alone on its SM
  double mixed_radix_loss = 0;    ///< more instructions where the length is no power of two
  double prime_levels = 0;        ///< a prime factor above 7 costs as much as so many powers of two, times itself
  double narrow_loss = 0;         ///< more traffic for the longest strided transforms
};

/// The cycles are of one SM, for one number.
struct GeneratorCosts {
  double start_cycles = 0;
  double word_cycles = 0;  ///< for 32 random bits, to which each distribution adds its own
  double uniform_cycles = 0;
  double normal_cycles = 0;
  double exponential_cycles = 0;
  double poisson_cycles = 0;
  double double_factor = 1;  ///< on the distribution's cycles
};

struct SparseCosts {
  double row_entries = 0;          ///< a row costs as much as so many entries
  double atomic_loss = 0;          ///< more time for an entry of a transposed matrix
  double requests_per_gather = 1;  ///< to L2, where entries are scattered
  double l2_share = 1;             ///< of L2, that the gathered array keeps beside the streams
};

struct AttentionCosts {
  double pipe_share = 1;
  double softmax_share = 1;  ///< of the time that the exponentials take, the part that stalls the tensor cores
  double start_cycles = 0;
  double tile_cycles = 0;
  double dram_share = 1;
};

struct Costs {
  TileCosts warp_group;        ///< 8- and 16-bit products with wgmma or its successors
  TileCosts warp_group_tf32;   ///< the same for TF32
  TileCosts mma;               ///< products with per-warp mma and asynchronous copies
  TileCosts unaligned;         ///< those whose rows are no multiple of 16 bytes, and load 4 at a time
  TileCosts unaligned_halves;  ///< and those that load less, which cannot be asynchronous
  TileCosts fp32;
  TileCosts fp64;
  TileCosts complex_tf32;
  TileCosts gemv;
  TileCosts skinny;  ///< FP32 products of a few rows
  TileCosts convolution;
  TileCosts convolution_tf32;
  TileCosts filter_gradient;
  TileCosts filter_gradient_tf32;
  TileCosts convolution_fp32;
  TileCosts first_layer;  ///< convolutions of fewer channels than fill 16 bytes
  TileCosts first_layer_gradient;

  PassCosts elementwise;
  PassCosts reduction;
  PassCosts scaled_norm;
  PassCosts batch_norm_inference;
  PassCosts batch_norm_on_chip;  ///< training, with a block for each channel, which it keeps in shared memory
  PassCosts batch_norm_reread;   ///< or reads twice
  PassCosts batch_norm_channels_last;
  PassCosts layout;
  PassCosts depthwise;  ///< an element is one multiply-add
  PassCosts depthwise_gradient;
  PassCosts decoding;  ///< attention for a few queries
  PassCosts attention_sums;
  PassCosts gelu;          ///< within a product's kernel
  PassCosts fourier_pass;  ///< an element is one point of 8 bytes, for each power of two in the length
  PassCosts csr_vector;    ///< an element is one entry, for each vector
  PassCosts coo_vector;
  PassCosts csr_columns;
  PassCosts coo_columns;
  PassCosts sparse_rows;  ///< or for each 64 of them

  FourierCosts fourier;
  SparseCosts sparse;
  GeneratorCosts xorwow, philox, mrg32k3a, mtgp32, mt19937, sobol;

  AttentionCosts attention;
  AttentionCosts attention_backward;

  double straddling_loss = 0;   ///< more time to load rows that do not start on a 128-byte line
  double transposing_loss = 0;  ///< more time for each TF32 operand that wgmma cannot read along K
  double part_cycles = 0;       ///< for each piece of a split K, as one thread adds them up
  double strided_loss = 0;      ///< more time for the data gradient of a strided convolution
};

/// A key such as "product.mma.step_cycles" sets one family's cost, and "product.step_cycles" that of all the others.
using CostTable = std::map<std::string, double>;

/// Throws for a key that names no cost.
Costs costs_from(const CostTable& table);

const Costs& fitted_costs();

/// Returns the text of models/library-costs.toml, which the build compiles in.
std::string_view fitted_costs_text();

}  // namespace roofcast::library
