"""Turns arrays and tensors into the buffer strings of docs/kernels.md."""

import math
import sys
from typing import Any

import numpy as np
import numpy.typing as npt

from ._checks import whole_number
from ._core import Error

_ELEMENTS = {
    "bool": "bool",
    "bfloat16": "bf16",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
}
_COMPLEX_PARTS = {"complex32": "f16", "complex64": "f32", "complex128": "f64"}
_ALLOCATION_ALIGNMENT_BYTES = 256


def element_of(dtype: Any, name: str) -> tuple[str, int]:
    """The element type, and how many such elements one item holds. Takes the dtypes of NumPy, PyTorch and JAX."""
    spelling = str(getattr(dtype, "name", getattr(dtype, "__name__", dtype))).rpartition(".")[2]
    if spelling in _COMPLEX_PARTS:
        return _COMPLEX_PARTS[spelling], 2
    if spelling.startswith("float8"):
        return "f8", 1
    if getattr(dtype, "names", None) and not dtype.hasobject:
        return "u8", dtype.itemsize
    if spelling not in _ELEMENTS:
        raise Error(f"{name} has dtype {dtype}, which no CUDA type matches; give a string such as 'u8[1024]'")
    return _ELEMENTS[spelling], 1


def layout_of(array: Any, name: str) -> tuple[list[int], list[int]]:
    """The shape, and the strides in items. A layout that a device array would not have counts as a dense copy."""
    try:
        shape = [whole_number(side, f"the shape of {name}") for side in array.shape]
    except TypeError:
        raise Error(f"the shape of {name} must be a sequence, not {array.shape!r}") from None
    if callable(getattr(array, "stride", None)):
        return shape, list(array.stride())
    steps, item_bytes = getattr(array, "strides", None), getattr(array.dtype, "itemsize", 0)
    if steps and item_bytes and all(step > 0 and step % item_bytes == 0 for step in steps):
        return shape, [step // item_bytes for step in steps]
    return shape, _dense_strides(shape)


def buffer_text(array: Any, name: str, contents: list[bytes]) -> str:
    """Also adds to `contents` the values of an array on the host, since they may steer the kernel."""
    element, parts = element_of(array.dtype, name)
    shape, strides = layout_of(array, name)
    if 0 in shape:
        return "null"
    values = _host_values(array, element)
    constant = None if values is None else _constant_float(values)
    if values is not None and constant is None:
        contents.append(_storage_bytes(values, shape, strides))
    if parts > 1:
        shape, strides = [*shape, parts], [*(stride * parts for stride in strides), 1]
    text = f"{element}[{'x'.join(map(str, shape)) or 1}]"
    if strides != _dense_strides(shape):
        text += f":strides({','.join(map(str, strides))})"
    if values is not None:
        text += ":data" if constant is None else f":const({constant!r})"
    if hasattr(array, "storage_offset"):  # Of a view's offset, only the alignment matters.
        offset = array.storage_offset() % (_ALLOCATION_ALIGNMENT_BYTES // array.element_size()) * parts
        text += f":offset({offset})" if offset else ""
    return text


def _dense_strides(shape: list[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _host_values(array: Any, element: str) -> npt.NDArray[Any] | None:
    if isinstance(array, np.ndarray):
        return array
    if not getattr(array, "is_cpu", False):
        return None
    if element == "bool" or element[0] in "iu":
        return np.asarray(array.numpy())
    torch, tensor = sys.modules["torch"], array.detach().resolve_conj().resolve_neg()
    if tensor.dtype not in (torch.float16, torch.float32, torch.float64, torch.complex64, torch.complex128):
        tensor = tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))  # NumPy lacks the type, so its bits go.
    return np.asarray(tensor.numpy())


def _constant_float(values: npt.NDArray[Any]) -> float | None:
    """The one value of an array of equal floats. Such arrays are often huge placeholders, and need no copy."""
    if values.dtype.kind != "f":
        return None
    distinct = values[(*(slice(None) if step else 0 for step in values.strides), ...)]
    low, high = float(distinct.min()), float(distinct.max())
    return low if low == high and math.isfinite(low) else None


def _storage_bytes(values: npt.NDArray[Any], shape: list[int], strides: list[int]) -> bytes:
    """The values where the strides put them, with zeros between."""
    values = values.astype(values.dtype.newbyteorder("<"), copy=False)
    if strides == _dense_strides(shape):
        return values.tobytes()
    storage = np.zeros(1 + sum((side - 1) * stride for side, stride in zip(shape, strides, strict=True)), values.dtype)
    np.lib.stride_tricks.as_strided(storage, shape, [stride * values.itemsize for stride in strides])[...] = values
    return storage.tobytes()
