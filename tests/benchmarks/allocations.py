"""Allocates as often as the second argument says, in the way that the first names. It runs under roofcast."""

import sys
from ctypes import CDLL, byref, c_size_t, c_void_p, memset

cuda = CDLL(None)


def allocated(count, function=cuda.cudaMalloc):
    memory = c_void_p()
    assert function(byref(memory), c_size_t(count), 1) == 0
    return memory


def holes(count):
    """Leaves gaps that are too small for what follows."""
    for memory in [allocated(1024) for _ in range(count)][::2]:
        cuda.cudaFree(memory)
    for _ in range(count):
        allocated(16384)


def managed(count):
    """Writes many small objects, and then works on each in turn and waits."""
    objects = [allocated(1024, cuda.cudaMallocManaged) for _ in range(count)]
    for memory in objects:
        memset(memory, 1, 4)
    cuda.cublasCreate_v2(byref(handle := c_void_p()))
    for memory in objects:
        assert cuda.cublasScopy_v2(handle, 256, memory, 1, scratch, 1) == 0
        cuda.cudaDeviceSynchronize()


cuda.cudaMemset(scratch := allocated(1024), 0, c_size_t(1024))
{"holes": holes, "managed": managed}[sys.argv[1]](int(sys.argv[2]))
