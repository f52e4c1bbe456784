"""DLPack arrays in the memory of the stand-ins for CUDA and HIP."""

import os
import subprocess
from pathlib import Path

import pytest
from programs import python

ON_A_STAND_IN = """
import ctypes

class OnDevice:
    def __init__(self, values, address):
        self.values, self.address = values, address

    def __setitem__(self, key, value):
        raise NotImplementedError("having this method is what marks an array as mutable")

    def __dlpack__(self):
        capsule = self.values.__dlpack__()
        tensor_of = ctypes.pythonapi.PyCapsule_GetPointer
        tensor_of.restype, tensor_of.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        tensor = tensor_of(capsule, b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = self.address
        ctypes.c_int32.from_address(tensor + 8).value = int(sys.argv[2])
        return capsule

def put(values):
    card = ctypes.CDLL(sys.argv[1])
    card.stand_in_put.restype = ctypes.c_void_p
    card.stand_in_put.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p]
    return OnDevice(values.T, card.stand_in_put(values.ctypes.data, values.nbytes, None))

values = np.arange(1.0, 13).reshape(3, 4)
"""


@pytest.fixture(params=[("cuda/libcuda.so.1", "2"), ("hip/libamdhip64.so.6", "10")], ids=["cuda", "hip"])
def on_a_stand_in(request):
    if "ASSAY_BUILD" not in os.environ:
        pytest.skip("it needs the build's stand-ins for devices")
    library, device = request.param
    path = Path(os.environ["ASSAY_BUILD"], "tests/device", library)
    return lambda code, *arguments: python(ON_A_STAND_IN + code, path, device, *arguments)


COMPARING = """
print(assay.compare(values, OnDevice(values, values.ctypes.data)).verdict)
wrong = values.copy()
wrong[1, 2] = 0
print(assay.compare(values.T, put(values)).verdict)
print(assay.compare(put(values), put(wrong)).arrays[0]["worst"]["index"])
"""


def test_arrays_on_devices_are_compared(on_a_stand_in):
    done = subprocess.run(on_a_stand_in(COMPARING), capture_output=True, text=True)
    assert done.stdout.splitlines() == ["error", "same", "[2, 1]"], done.stderr


AS_AN_INPUT = """
given = put(values + float(sys.argv[3]))
with assay.scope("kernel"):
    assert assay.input("x", given, layout=assay.Layout(ghosts_low=[1, 0])) is given
print("wrong cells:", assay.compare(values.T, given).arrays[0]["mismatches"])
"""


def test_resync_overwrites_an_array_on_its_device(run, on_a_stand_in):
    run("record", on_a_stand_in(AS_AN_INPUT, "0"))
    assert "wrong cells: 12\n" in run("verify", on_a_stand_in(AS_AN_INPUT, "1"), status=1)
    assert "wrong cells: 3\n" in run("verify", on_a_stand_in(AS_AN_INPUT, "1"), "--resync", status=1)
