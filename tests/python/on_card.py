"""What the scripts that call the stand-ins through ctypes share."""

from ctypes import CDLL, byref, c_int64, c_size_t, c_void_p

import numpy as np

cuda = CDLL(None)  # All the stand-ins are preloaded.
random = np.random.default_rng(0)
# These are cudaDataType_t.
TYPES = {np.float32: 0, np.float64: 1, np.float16: 2, np.int8: 3, np.complex64: 4, np.complex128: 5, np.int32: 10}


class OnCard:
    """A copy of an array, in the order of its memory."""

    def __init__(self, array):
        self.like = np.array(array, order="K")
        self._as_parameter_ = made("cudaMalloc", c_size_t(max(self.like.nbytes, 1)))
        self.address = self._as_parameter_.value
        call("cudaMemcpy", self, self.like, c_size_t(self.like.nbytes), 1)

    def read(self):
        array = np.empty_like(self.like)
        call("cudaMemcpy", array, self, c_size_t(array.nbytes), 2)
        return array


def status_of(name, *arguments):
    """Passes NumPy's arrays and scalars by their addresses, and whole numbers in 64 bits."""
    kept = [np.array(each) if isinstance(each, np.generic) else each for each in arguments]
    passed = [
        c_void_p(each.ctypes.data) if isinstance(each, np.ndarray) else c_int64(each) if isinstance(each, int) else each
        for each in kept
    ]
    return getattr(cuda, name)(*passed)


def call(name, *arguments):
    assert (status := status_of(name, *arguments)) == 0, (name, status)


def made(name, *arguments):
    call(name, byref(result := c_void_p()), *arguments)
    return result


def numbers(dtype, *shape):
    """Matrices are in cuBLAS's column order."""
    values = random.uniform(-4, 4, shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.uniform(-4, 4, shape)
    return values.astype(dtype, order="F")


def close(got, wanted, tolerance=1e-5):
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance * np.abs(wanted).max())
