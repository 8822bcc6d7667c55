"""Python values as arguments. The C++ tests cover the strings that they become."""

import ctypes
import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import roofcast as rc
from roofcast._arguments import native_arguments

LISTING = Path(__file__).parents[1] / "data/listings/linked.sass"
DATA = np.ones(8, np.float32)


def text_of(value):
    return native_arguments([value])[0][0].decode()


@dataclasses.dataclass
class View:
    data: Any
    size: Any


class CView(ctypes.Structure):
    _fields_ = (("data", ctypes.py_object), ("size", ctypes.c_int))


def numpy_view(align=True):
    record = np.zeros((), np.dtype([("data", "O"), ("size", "i4")], align=align))
    record[()] = (DATA, 3)
    return record


@pytest.mark.parametrize(
    "view", [(DATA, 3), {"data": DATA, "size": np.int32(3)}, View(DATA, ctypes.c_int(3)), CView(DATA, 3), numpy_view()]
)
def test_every_form_of_a_structure_predicts_the_same(view):
    def seconds(view):
        return rc.predict(rc.load(LISTING, "mix"), "h200", grid=999, block=128, args=["f32[128]", view, 1, 0]).seconds

    assert seconds(view) == seconds("{f32[8], i32:3}")


def test_records_keep_their_bytes_and_their_pointers():
    assert text_of(CView(DATA, 3)) == "{hex:, f32[8]:const(1.0), hex:0300000000000000}"
    assert text_of(np.array((1, 2), [("a", "u1"), ("b", "<i2")])[()]) == "{hex:010200}"
    assert text_of((ctypes.py_object * 2)("f16[4]", None)) == "{hex:, f16[4], hex:, null, hex:}"


def test_an_address_or_a_cycle_is_refused():
    cycle = []
    cycle.append(cycle)
    for value, cause in [((ctypes.c_void_p * 1)(4096), "py_object"), (cycle, "nested"), (object(), "holds a object")]:
        with pytest.raises(rc.Error, match=cause):
            text_of(value)


def test_an_index_array_brings_its_values_where_its_strides_put_them():
    [(text, contents)] = native_arguments([np.arange(6, dtype=">i2").reshape(2, 3)[:, ::2]])
    assert text == b"i16[2x2]:strides(3,2):data"
    assert np.frombuffer(contents[0], "<i2").tolist() == [0, 0, 2, 3, 0, 5]


def test_shapes_and_layouts():
    assert text_of(np.zeros((3, 5), np.float16).T) == "f16[5x3]:strides(1,5):const(0.0)"
    assert text_of(np.broadcast_to(np.float32(2), (10**5, 10**5))) == "f32[100000x100000]:const(2.0)"
    assert text_of(np.empty(4, np.complex64)) == "f32[4x2]:data"
    assert text_of(np.empty(0)) == "null"
    assert text_of(rc.packed_accessor(np.eye(3, 5), 64)) == "{f64[3x5]:data, i64:3, i64:5, i64:5, i64:1}"


GATHER = """__global__ void gather(const float* table, const int* index, float* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = table[index[threadIdx.x]];
}
struct Pair { const float* x; float* y; };
extern "C" __global__ void through(const Pair* p) { p->y[threadIdx.x] = p->x[threadIdx.x]; }
extern "C" __global__ void above(const float* x, float* y) { if (x[threadIdx.x] > 2) y[threadIdx.x] = 1; }"""


def test_arguments_go_by_name_and_come_from_npy_files(tmp_path):
    def loaded_sectors(args):
        return rc.predict(rc.loads(GATHER, "gather"), "a100", 1, 32, args).counters.global_load_sectors

    np.save(tmp_path / "far.npy", np.arange(32, dtype=np.int32) * 8)
    far = str(tmp_path / "far.npy")
    assert loaded_sectors(["n=16", "f32[256]", f"index={far}", "f32[32]"]) == 2 + 16
    assert loaded_sectors({"n": 32, "out": "f32[32]", "index": tmp_path / "far.npy", "table": "f32[256]"}) == 4 + 32
    with pytest.raises(rc.Error, match="no parameter 'm'"):
        loaded_sectors({"m": 32, "out": "f32[32]", "index": far, "table": "f32[256]"})
    (tmp_path / "far.npy").write_bytes((tmp_path / "far.npy").read_bytes()[:-4])
    with pytest.raises(rc.Error, match="124 bytes"):
        loaded_sectors(["f32[256]", far, "f32[32]", 32])


def test_a_structure_behind_a_pointer_in_a_c_kernel():
    through = rc.loads(GATHER, "through")
    assert rc.predict(through, "a100", 1, 32, ["{f32[32], f32[32]}"]).counters.global_store_sectors == 4


def test_a_float_array_steers_and_one_of_another_type_is_refused(tmp_path):
    def stored_sectors(x):
        return rc.predict(rc.loads(GATHER, "above"), "a100", 1, 32, [x, "f32[32]"]).counters.global_store_sectors

    assert stored_sectors(np.full(32, 3, np.float32)) == 4
    assert stored_sectors(np.arange(32, dtype=np.float32) / 8) == 2
    np.save(tmp_path / "double.npy", np.arange(32.0))
    for wrong in (np.arange(32.0), tmp_path / "double.npy", np.arange(32, dtype=np.int32)):
        with pytest.raises(rc.Error, match="would misread"):
            stored_sectors(wrong)
