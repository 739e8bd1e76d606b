"""A stand-in for CuPy, whose "GPU" is the CPU.

It runs the very code that Numba hands to NVIDIA's compiler, with the parameters that the project
passes, one row after another. So it tests all but that compiler, the driver and CuPy itself.
"""

import ctypes
import re
import sys
from contextlib import nullcontext
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import llvmlite.binding as llvm
import numpy as np

from guinote_env.cuda import gpu, ptx

_THREAD = "".join(
    f"@{name} = global i32 0\n"
    f"define i32 @read_{name}() {{ %value = load i32, ptr @{name} ret i32 %value }}\n"
    for name in ("tid", "ntid", "ctaid")
)
_programs = {}  # by PTX


class Array(np.ndarray):
    data = property(lambda self: SimpleNamespace(ptr=self.ctypes.data))
    device = property(lambda self: DEVICE)

    def __dlpack_device__(self):
        return 2, 0

    def get(self):
        DEVICE.waits += 1
        return np.array(self)

    def set(self, array):
        self[...] = array


class Device(nullcontext):
    waits = 0

    def synchronize(self):
        self.waits += 1


DEVICE = Device()


class Program:
    def __init__(self, sources, text):
        machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
        module = llvm.parse_assembly(_THREAD)
        for source in sources:
            source = re.sub(r"llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x", r"read_\1", source)
            source = re.sub(r"(?m)^(target |!nvvm).*$| addrspace\(\d\)", "", source)
            module.link_in(llvm.parse_assembly(source.replace("addrspacecast", "bitcast")))
        self.engine = llvm.create_mcjit_compiler(module, machine)
        self.engine.finalize_object()
        self.parameters = text.partition(".entry")[2].partition(")")[0].count(".param .u64")

    def get_function(self, name):
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * self.parameters)
        function = signature(self.engine.get_function_address(name))
        thread, threads, block = (
            ctypes.c_int32.from_address(self.engine.get_global_value_address(each))
            for each in ("tid", "ntid", "ctaid")
        )

        def launch(grid, block_size, parameters):
            assert len(parameters) == self.parameters
            numbers, threads.value = [ctypes.c_int64(each) for each in parameters], block_size[0]
            for block.value in range(grid[0]):
                for thread.value in range(block_size[0]):
                    function(*numbers)

        return launch


def compiled(kernel, kinds):
    """In place of `ptx_of`: the cache on disk holds only the PTX, and not what it was made from."""
    from numba.cuda.cudadrv import nvvm

    if (kernel, kinds) not in _programs:
        with patch.object(nvvm, "compile_ir", wraps=nvvm.compile_ir) as compiler:
            text = ptx.compile_ptx(kernel, kinds)
        _programs[kernel, kinds], _programs[text] = text, Program(compiler.call_args[0][0], text)
    return _programs[kernel, kinds].encode()


def install(monkeypatch):
    cupy = ModuleType("cupy")
    vars(cupy).update(
        __spec__=ModuleSpec("cupy", None),
        ndarray=Array,
        empty=lambda shape, dtype: np.full(shape, 85, dtype).view(Array),
        full_like=np.full_like,
        zeros_like=np.zeros_like,
        from_dlpack=lambda array: array,
        ascontiguousarray=lambda array, dtype: np.ascontiguousarray(array, dtype).view(Array),
        RawModule=lambda path: _programs[Path(path).read_text()],
        cuda=SimpleNamespace(
            runtime=SimpleNamespace(getDeviceCount=lambda: 1),
            Device=lambda _index: DEVICE,
            ExternalStream=nullcontext,
            alloc_pinned_memory=bytearray,
        ),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(gpu, "ptx_of", compiled)
    return cupy
