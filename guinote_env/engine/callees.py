"""Kernels that another kernel calls, compiled only as far as LLVM's bitcode.

Numba would give each one wrappers for Python and C, optimise it together with all that it calls,
and turn it into machine code, only to do it all again in its caller. A linked kernel is
the exception: it becomes machine code once, and its callers get only the address.
"""

import pkgutil
from functools import partial
from typing import Any, NamedTuple

import llvmlite.binding
from numba.core import codegen, compiler

from guinote_env.engine.caching import KernelCache, KernelFormat


class Callee(NamedTuple):
    """The part of Numba's `CompileResult` that a caller and the cache use."""

    signature: Any
    descriptor: Any
    library: Any

    @property
    def codegen(self) -> Any:
        return self.library.codegen


def load_callee(kernel: Any, args: tuple[Any, ...]) -> Callee:
    """From the cache, or else compiled into it."""
    cache = _CalleeCache(kernel.py_func)
    if kernel.is_linked:
        callee = _declare(kernel, args)
    elif (callee := cache.load_overload(args, kernel.targetctx)) is None:
        callee = _compile(kernel, args)
        cache.save_overload(args, callee)
    for link in callee.library._reload_init:
        link()
    kernel.targetctx.insert_user_function(callee.descriptor, callee.descriptor, [callee.library])
    return callee


def _declare(kernel: Any, args: tuple[Any, ...]) -> Callee:
    """Empty bitcode. Numba hands `_reload_init` on to each caller, and runs it at each load."""
    kernel.compile(args)
    result, name = kernel.overloads[args], f"{kernel.__module__}:{kernel.__name__}"
    library = _Bitcode(kernel.targetctx.codegen(), name)
    library._shared_module, library._finalized = library._final_module, True
    library._reload_init.add(partial(_link, name, args, result.fndesc.mangled_name))
    return Callee(result.signature, result.fndesc, library)


def _link(name: str, args: tuple[Any, ...], symbol: str) -> None:
    """Point `symbol` at a kernel's machine code, whose own name changes with each compilation."""
    (kernel := pkgutil.resolve_name(name)).compile(args)
    result = kernel.overloads[args]
    address = result.library.get_pointer_to_function(result.fndesc.mangled_name)
    llvmlite.binding.add_symbol(symbol, address)


def _compile(kernel: Any, args: tuple[Any, ...]) -> Callee:
    flags = compiler.Flags()
    kernel.targetdescr.options.parse_as_flags(flags, kernel.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = True
    library = _Bitcode(kernel.targetctx.codegen(), kernel.py_func.__qualname__)
    result = compiler.compile_extra(
        kernel.typingctx, kernel.targetctx, kernel.py_func, args, None, flags, {}, library
    )
    result.fndesc.typemap = result.fndesc.calltypes = None  # large, and not always picklable
    return Callee(result.signature, result.fndesc, library)


class _Bitcode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Its functions are simplified one by one. Inlining and the rest are left to the caller."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _CalleeFormat(KernelFormat):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}.callee", abiflags)

    def check_cachable(self, callee: Callee) -> bool:
        return not callee.library.has_dynamic_globals

    def reduce(self, callee: Callee) -> Any:
        signature, descriptor, library = callee
        return signature, descriptor, library._reload_init, library.serialize_using_bitcode()

    def rebuild(self, target_context: Any, payload: Any) -> Callee:
        signature, descriptor, links, (name, _, bitcode) = payload
        library = _Bitcode(target_context.codegen(), name)
        library._final_module, library._reload_init = llvmlite.binding.parse_bitcode(bitcode), links
        library._finalize_final_module()
        return Callee(signature, descriptor, library)


class _CalleeCache(KernelCache):
    _impl_class = _CalleeFormat
