"""Calls cuBLAS and cuBLASLt as a program would, for test_library_stand_ins.py to run under roofcast."""

from ctypes import CDLL, byref, c_double, c_float, c_int, c_int64, c_size_t, c_void_p

cuda = blas = lt = CDLL(None)  # All are preloaded.
ONE, ZERO = byref(c_float(1)), byref(c_float(0))
F32, BF16, COMPUTE_F32, TF32_MATH = 0, 14, 68, 3


def ok(status):
    assert status == 0, status


def made(function, *arguments):
    ok(function(byref(result := c_void_p()), *arguments))
    return result


a, b, c = (made(cuda.cudaMalloc, c_size_t(1 << 28)) for _ in range(3))
handle = made(blas.cublasCreate_v2)
ok(blas.cublasSgemm_v2(handle, 1, 0, 1024, 512, 2048, ONE, a, 2048, b, 2048, ZERO, c, 1024))
ok(blas.cublasSetMathMode(handle, TF32_MATH))
step = c_int64(1 << 16)
ok(blas.cublasSgemmStridedBatched(handle, 0, 0, 64, 128, 256, ONE, a, 64, step, b, 256, step, ONE, c, 64, step, 32))
assert blas.cublasSgemm_v2(handle, 0, 0, 64, 64, 64, ONE, a, 63, b, 64, ZERO, c, 64) == 7  # a column is too short
ok(blas.cublasDgemv_v2(handle, 0, 4096, 2048, byref(c_double(1)), a, 4096, b, 1, byref(c_double(0)), c, 1))
ok(blas.cublasSdot_v2(handle, 1 << 20, a, 1, b, 1, byref(c_float())))
ok(blas.cublasStrsm_v2(handle))

layouts = [
    made(lt.cublasLtMatrixLayoutCreate, BF16, *map(c_int64, (rows, columns, columns)))
    for rows, columns in [(96, 4096), (4096, 768), (96, 768)]
]
for layout in layouts:
    ok(lt.cublasLtMatrixLayoutSetAttribute(layout, 1, byref(c_int(1)), c_size_t(4)))  # row order
matmul, light = made(lt.cublasLtMatmulDescCreate, COMPUTE_F32, F32), made(lt.cublasLtCreate)
operands = a, layouts[0], b, layouts[1], ZERO, c, layouts[2], c, layouts[2]
ok(lt.cublasLtMatmul(light, matmul, ONE, *operands, None, None, c_size_t(0), None))
