"""Checks the libraries' results against NumPy, for test_library_stand_ins.py to run under roofcast."""

import itertools
import sys
from ctypes import byref, c_double, c_float, c_int

import numpy as np
from on_card import TYPES, OnCard, call, close, made, numbers, status_of

f16, f32, f64 = np.float16, np.float32, np.float64
LETTERS = {"S": f32, "D": f64, "C": np.complex64, "Z": np.complex128}
OPERATIONS = [lambda a: a, lambda a: a.T, lambda a: a.T.conj()]
BF16, E4M3, COMPUTE_F32, COMPUTE_I32 = 14, 28, 68, 72
blas = made("cublasCreate_v2")


def products():
    m, n, k = 70, 67, 270
    for (letter, dtype), ta, tb in itertools.product(LETTERS.items(), range(3), range(3)):
        a, b, c = numbers(dtype, 280, 280), numbers(dtype, 272, 272), numbers(dtype, 75, n)
        alpha, beta = numbers(dtype, 2)
        result = OnCard(c)
        call(f"cublas{letter}gemm_v2", blas, ta, tb, m, n, k, alpha, OnCard(a), 280, OnCard(b), 272, beta, result, 75)
        c[:m] = alpha * OPERATIONS[ta](a)[:m, :k] @ OPERATIONS[tb](b)[:k, :n] + beta * c[:m]
        close(result.read(), c)

    for dtype, sums, compute in [(f16, f32, COMPUTE_F32), (np.int8, np.int32, COMPUTE_I32)]:
        a, b, c = numbers(dtype, 8, 16), numbers(dtype, 16, 4, 3), OnCard(np.full((8, 4, 3), -1, sums, "F"))
        operands = OnCard(a), TYPES[dtype], 8, 0, OnCard(b), TYPES[dtype], 16, 64, sums(0), c, TYPES[sums], 8, 32
        call("cublasGemmStridedBatchedEx_64", blas, 0, 0, 8, 4, 16, sums(2), *operands, 3, compute, -1)
        close(c.read(), 2 * np.einsum("mk,knb->mnb", a.astype(f64), b))

    # The scalars are on the card, where a beta of 0 must hide what C held.
    call("cublasSetPointerMode_v2", blas, 1)
    triples = [
        [OnCard(each) for each in (*numbers(f32, 2, 5, 5).copy(), np.full((5, 5), np.nan, f32))] for _ in range(4)
    ]
    a, b, c = (OnCard([triple[i].address for triple in reversed(triples)]) for i in range(3))
    call("cublasSgemmBatched", blas, 0, 0, 5, 5, 5, OnCard(f32(3)), a, 5, b, 5, OnCard(f32(0)), c, 5, 4)
    for left, right, result in triples:
        close(result.read(), 3 * right.like @ left.like)
    call("cublasSetPointerMode_v2", blas, 0)
    ints = [np.array(each, np.int32) for each in ([0, 0], [5, 5], [1, 3])]
    call(
        "cublasSgemmGroupedBatched",
        blas,
        *[ints[0]] * 2,
        *[ints[1]] * 3,
        f32([1, 1]),
        a,
        ints[1],
        b,
        ints[1],
        f32([0, 1]),
        c,
        ints[1],
        2,
        ints[2],
    )
    for weight, (left, right, result) in zip([4, 4, 4, 1], triples, strict=True):
        close(result.read(), weight * right.like @ left.like)

    a, x, y = numbers(f64, 9, 6), numbers(f64, 18), numbers(f64, 6)
    matrix, result = OnCard(a), OnCard(y)
    call("cublasDgemv_v2", blas, 1, 9, 6, f64(2), matrix, 9, OnCard(x), -2, f64(1), result, 1)
    close(result.read(), 2 * a.T @ x[-2::-2] + y, 1e-14)
    call("cublasDger_v2", blas, 9, 6, f64(2), OnCard(x), 2, OnCard(y), 1, matrix, 9)
    close(matrix.read(), a + 2 * np.outer(x[::2], y), 1e-14)


def light_products():
    def bf16(array):
        return (array.astype(f32).view(np.uint32) >> 16).astype(np.uint16)

    def matmul(a, b, d, types, order=0, attributes=()):
        """Multiplies A's transpose by B."""
        description = made("cublasLtMatmulDescCreate", COMPUTE_F32, 0)
        for number, value in [(3, np.int32(1)), *attributes]:
            call("cublasLtMatmulDescSetAttribute", description, number, value, value.nbytes)
        operands = []
        for array, dtype in zip((a, b, d), types, strict=True):
            layout = made("cublasLtMatrixLayoutCreate", dtype, *array.shape, array.shape[order])
            call("cublasLtMatrixLayoutSetAttribute", layout, 1, np.int32(order), 4)
            operands += [OnCard(np.asarray(array, order="FC"[order])), layout]
        call("cublasLtMatmul", blas, description, f32(1), *operands[:4], f32(0), *operands[4:] * 2, None, None, 0, None)
        return operands[4].read()

    a, b, bias = (numbers(np.int8, *shape) / 8 for shape in [(32, 16), (32, 24), (16, 1)])
    sums, d = a.T @ b + bias, np.zeros((16, 24), f32)
    gelu = sums / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (sums + 0.044715 * sums**3)))
    for order, (epilogue, wanted) in itertools.product([0, 1], [(4, sums), (6, np.maximum(sums, 0)), (36, gelu)]):
        attributes = [(7, np.int32(epilogue)), (8, np.uint64(OnCard(f32(bias)).address))]
        close(matmul(bf16(a), bf16(b), d, [BF16, BF16, 0], order, attributes), wanted)
    close(matmul(f16(a), f16(b), f16(d), [2, 2, 2]), a.T @ b, 1e-3)
    halves, minus_threes = np.full((32, 16), 0x30, np.uint8), np.full((32, 24), 0xC4, np.uint8)
    scale = [(17, np.uint64(OnCard(f32(10)).address))]
    assert (matmul(halves, minus_threes, d, [E4M3, E4M3, 0], attributes=scale) == -480).all()


def vectors():
    for (letter, dtype), norm, dot in zip(
        LETTERS.items(), ["S", "D", "Sc", "Dz"], ["dot"] * 2 + ["dotc"] * 2, strict=True
    ):
        x, y, alpha = numbers(dtype, 10_000), numbers(dtype, 5000), numbers(dtype, 1)[0]
        on_x, on_y, place = OnCard(x), OnCard(y), np.zeros(1, np.int32)
        result, real = np.zeros(1, dtype), np.zeros(1, x.real.dtype)
        sizes = abs(x.real) + abs(x.imag)
        call(f"cublas{letter}{dot}_v2", blas, 5000, on_x, 2, on_y, 1, result)
        close(result, np.vdot(x[::2], y), 1e-4)
        for name, wanted in [("nrm2", np.linalg.norm(x)), ("asum", sizes.sum())]:
            call(f"cublas{norm}{name}_v2", blas, 10_000, on_x, 1, real)
            close(real, wanted)
        for name, wanted in [("amax", sizes.argmax()), ("amin", sizes.argmin())]:
            call(f"cublasI{letter.lower()}{name}_v2", blas, 10_000, on_x, 1, place)
            assert place == wanted + 1
        call(f"cublas{letter}axpy_v2_64", blas, 5000, alpha, on_y, -1, on_x, 2)
        x[::2] += alpha * y[::-1]
        call(f"cublas{letter}scal_v2", blas, 100, alpha, on_x, 3)
        x[:300:3] *= alpha
        call(f"cublas{letter}swap_v2", blas, 10, on_x, 1, on_y, 1)
        x[:10], y[:10] = y[:10].copy(), x[:10].copy()
        call(f"cublas{letter}copy_v2", blas, 4, on_x, 0, on_y, 1)
        y[:4] = x[0]
        call(f"cublas{letter}rot_v2", blas, 20, on_x, 1, on_y, 1, real.dtype.type(0.5), alpha)
        x[:20], y[:20] = 0.5 * x[:20] + alpha * y[:20], 0.5 * y[:20] - alpha.conj() * x[:20]
        close(on_x.read(), x)
        close(on_y.read(), y)
        a, b = x[:5000].reshape(50, 100).T, y.reshape(100, 50).T
        c = OnCard(np.zeros((50, 100), dtype, "F"))
        call(f"cublas{letter}geam", blas, 1, 0, 50, 100, alpha, on_x, 100, dtype(1), on_y, 50, c, 50)
        close(c.read(), alpha * a.T + b)
        call(f"cublas{letter}dgmm", blas, 1, 50, 100, on_y, 50, on_x, 1, c, 50)
        close(c.read(), b * x[:100])


def solver():
    """Conjugate gradients, steered by the dot products that the host gets."""
    n = 200
    root, b = numbers(f64, n, n), numbers(f64, n)
    a = root @ root.T + 100 * np.eye(n)
    matrix, x, r, p, q = (OnCard(each) for each in (a, np.zeros(n), b, b, b))

    def dot(left, right):
        call("cublasDdot_v2", blas, n, left, 1, right, 1, result := np.zeros(1))
        return result[0]

    squares, steps = dot(r, r), 0
    while squares > 1e-20 and steps < n:
        call("cublasDgemv_v2", blas, 0, n, n, f64(1), matrix, n, p, 1, f64(0), q, 1)
        length = squares / dot(p, q)
        call("cublasDaxpy_v2", blas, n, length, p, 1, x, 1)
        call("cublasDaxpy_v2", blas, n, -length, q, 1, r, 1)
        before, squares, steps = squares, dot(r, r), steps + 1
        call("cublasDscal_v2", blas, n, squares / before, p, 1)
        call("cublasDaxpy_v2", blas, n, f64(1), r, 1, p, 1)
    assert 20 < steps < n
    close(x.read(), np.linalg.solve(a, b), 1e-9)


def large_product():
    n = 1100
    ones, result = OnCard(np.ones((n, n), f32)), OnCard(np.zeros((n, n), f32))
    call("cublasSgemm_v2", blas, 0, 0, n, n, n, f32(1), ones, n, ones, n, f32(0), result, n)
    assert (result.read() == n).all()


def random_numbers():
    count = 20_000
    for kind in (100, 121, 161):
        generator = made("curandCreateGenerator", kind)

        def drawn(name, dtype, *parameters, size=count, generator=generator):
            call(f"curandGenerate{name}", generator, array := OnCard(np.zeros(size, dtype)), size, *parameters)
            return array.read()

        for values, mean, deviation in [
            (drawn("", np.uint32) / 2**32, 0.5, 12**-0.5),
            (drawn("Uniform", f32), 0.5, 12**-0.5),
            (drawn("UniformDouble", f64), 0.5, 12**-0.5),
            (drawn("Normal", f32, c_float(3), c_float(2)), 3, 2),
            (np.log(drawn("LogNormalDouble", f64, c_double(1), c_double(0.5))), 1, 0.5),
            (drawn("Poisson", np.uint32, c_double(4)), 4, 2),
            (drawn("Poisson", np.uint32, c_double(900)), 900, 30),
        ]:
            assert abs(values.mean() - mean) < 0.03 * deviation and abs(values.std() / deviation - 1) < 0.03
        call("curandSetPseudoRandomGeneratorSeed", generator, 7)
        whole = np.concatenate([drawn("Uniform", f32, size=4999), drawn("Uniform", f32)])
        assert len(set(whole)) > 0.99 * len(whole)
        on_host = made("curandCreateGeneratorHost", kind)
        call("curandSetPseudoRandomGeneratorSeed", on_host, 7)
        call("curandSetGeneratorOffset", on_host, 4001)
        call("curandGenerateUniform", on_host, part := np.zeros(9000, f32), 9000)
        assert (part == whole[4001:13001]).all()
        assert status_of("curandGenerateNormal", on_host, part, 3, c_float(0), c_float(1)) == 105


def transforms():
    def planned(name, *shape):
        call(f"cufftPlan{name}", byref(plan := c_int()), *shape)
        return plan

    def transformed(kind, plan, values, wanted, direction=-1):
        result = OnCard(np.zeros(wanted.shape, wanted.dtype))
        call(f"cufftExec{kind}", plan, OnCard(np.ascontiguousarray(values)), result, direction)
        close(result.read(), wanted)

    lines, volume = numbers(np.complex64, 3, 131), numbers(f64, 6, 5, 9)
    transformed("C2C", planned("1d", 131, 0x29, 3), lines, np.fft.fft(lines).astype(np.complex64))
    transformed("C2C", planned("2d", 3, 131, 0x29), lines, np.fft.ifft2(lines, norm="forward").astype(np.complex64), 1)
    transformed("D2Z", planned("3d", 6, 5, 9, 0x6A), volume, spectrum := np.fft.rfftn(volume))
    transformed("Z2D", planned("3d", 6, 5, 9, 0x6C), spectrum, volume * volume.size)
    size = np.int32([3])
    columns = planned("Many", 1, size, size, 131, 1, size, 131, 1, 0x29, 131)
    transformed("C2C", columns, lines, np.fft.fft(lines, axis=0).astype(np.complex64))
    padded = OnCard(np.ascontiguousarray(numbers(f32, 4, 10)))
    call("cufftExecR2C", planned("2d", 4, 8, 0x2A), padded, padded)
    close(padded.read().view(np.complex64), np.fft.rfft2(padded.like[:, :8]))
    assert status_of("cufftPlan1d", byref(c_int()), 0, 0x29, 1) == 8


def sparse_products():
    handle, a = made("cusparseCreate"), numbers(f64, 40, 30)
    a[abs(a) < 3] = a[7] = 0
    rows, columns = (np.int32(each) for each in a.nonzero())
    shape, values, starts = (*a.shape, len(rows)), OnCard(a[rows, columns]), OnCard(np.zeros(41, np.int32))
    call("cusparseXcoo2csr", handle, OnCard(rows), len(rows), 40, starts, 0)
    csr = made("cusparseCreateCsr", *shape, starts, OnCard(columns), values, 2, 2, 0, 1)
    coo = made("cusparseCreateCoo", *shape, OnCard(np.int64(rows + 1)), OnCard(np.int64(columns + 1)), values, 3, 1, 1)
    for matrix, (operation, dense) in itertools.product([csr, coo], enumerate([a, a.T])):
        x, y = (OnCard(numbers(f64, side)) for side in dense.shape[::-1])
        on_x, on_y = (made("cusparseCreateDnVec", len(each.like), each, 1) for each in (x, y))
        call("cusparseSpMV", handle, operation, f64(2), matrix, on_x, f64(3), on_y, 1, 0, None)
        close(y.read(), 2 * dense @ x.like + 3 * y.like, 1e-14)
        b, c = OnCard(numbers(f64, dense.shape[1], 5)), OnCard(np.full((len(dense), 5), np.nan))
        on_b = made("cusparseCreateDnMat", *b.like.shape, len(b.like), b, 1, 1)
        on_c = made("cusparseCreateDnMat", *c.like.shape, 5, c, 1, 2)
        call("cusparseSpMM", handle, operation, 0, f64(1), matrix, on_b, f64(0), on_c, 1, 0, None)
        close(c.read(), dense @ b.like, 1e-14)
    assert status_of("cusparseSpMM", handle, 0, 0, f64(1), csr, on_b, f64(0), on_c, 1, 0, None) == 3


def collectives():
    communicator, x, y = made("ncclCommInitAll", 1, None), OnCard(numbers(f32, 100)), OnCard(np.zeros(100, f32))
    call("ncclAllReduce", x, y, 100, 7, 0, communicator, None)
    close(y.read(), x.like, 0)
    call("ncclRedOpCreatePreMulSum", byref(halving := c_int()), f32(0.5), 7, 1, communicator)
    call("ncclAllReduce", y, y, 100, 7, halving, communicator, None)
    close(y.read(), x.like / 2, 0)
    call("ncclRecv", y, 100, 7, 0, communicator, None)
    call("ncclSend", x, 100, 7, 0, communicator, None)
    close(y.read(), x.like, 0)


def two_ranks():
    collectives()
    assert status_of("ncclCommInitAll", np.zeros(2, np.uint64), 2, None) == 5


def sparse_patterns():
    """A band and scattered entries, in matrices that differ by a row so that their names do."""
    handle = made("cusparseCreate")
    for rows, spread in [(100_000, 1), (100_001, 7919)]:
        columns = OnCard(np.int32(np.arange(8 * rows) * spread % rows))
        starts, values = OnCard(np.int32(8 * np.arange(rows + 1))), OnCard(np.ones(8 * rows, f32))
        matrix = made("cusparseCreateCsr", rows, rows, 8 * rows, starts, columns, values, 2, 2, 0, 0)
        x, y = (made("cusparseCreateDnVec", rows, OnCard(np.ones(rows, f32)), 0) for _ in "xy")
        call("cusparseSpMV", handle, 0, f32(1), matrix, x, f32(0), y, 0, 0, None)


def work_area():
    call("cufftPlan1d", byref(plan := c_int()), 1 << 26, 0x29, 1)
    data = made("cudaMalloc", 8 << 26)
    call("cufftExecC2C", plan, data, data, -1)


globals()[sys.argv[1]]()
