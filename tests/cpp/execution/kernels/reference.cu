// The reference kernels, in one of their variants each. reference.hpp launches them.
#define REAL float
#define ILP 2
#define WIDTH 4
#define SPREAD 4
#define SLOTS 16
#define TILE 16
#define ROWS 8
#define PAD 8
#define BM 32
#define BN 32
#define BK 8
#define TM 2
#define TN 2
#define MIN_BLOCKS 1
#include <mma.h>
#define F 1

#include "../../../validation/development/reference/kernels/arithmetic.cu"
#include "../../../validation/development/reference/kernels/banks.cu"
#include "../../../validation/development/reference/kernels/filter.cu"
#include "../../../validation/development/reference/kernels/gather.cu"
#include "../../../validation/development/reference/kernels/local_array.cu"
#include "../../../validation/development/reference/kernels/matmul.cu"
#include "../../../validation/development/reference/kernels/matmul_register.cu"
#include "../../../validation/development/reference/kernels/matmul_tensor.cu"
#include "../../../validation/development/reference/kernels/reduce.cu"
#include "../../../validation/development/reference/kernels/rotate.cu"
#include "../../../validation/development/reference/kernels/softmax.cu"
#include "../../../validation/development/reference/kernels/stencil.cu"
#include "../../../validation/development/reference/kernels/stream.cu"
#include "../../../validation/development/reference/kernels/strided.cu"
#include "../../../validation/development/reference/kernels/transpose.cu"
#include "../../../validation/development/reference/kernels/uneven.cu"
