"""A digest of a user's objects: their code, their attributes, and the files that these name.

A pickle would not do: it holds only the name of a class, and varies from process to process.
Code counts as the bytecode that runs. So comments do not, nor does the rest of a script or a
notebook, nor an edit to a file that was imported before it.
"""

import dis
import hashlib
import importlib
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from guinote_agents.policy.tensor_file import file_digest
from guinote_agents.policy.users import is_module
from guinote_env.batch.generators import is_generator

Parts: TypeAlias = tuple[bytes | str, Sequence[Any]]  # what a value is itself, and what it holds

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_OURS = ("guinote_env", "guinote_agents", "guinote_train", "guinote_configs", "torch")
# Python's own notes on a class, some of which appear only once it has been copied.
_CLASS_NOTES = (
    *("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"),
    *("__doc__", "__annotations__", "__dataclass_fields__"),
)
_OUTPUT_SUFFIXES = (".log", ".out", ".err")


def object_digest(
    objects: Sequence[object], arguments: object, text_of: Callable[[object], str | None]
) -> str:
    """`text_of` may give a text to stand for a value inside them."""
    packages = {type(each).__module__.partition(".")[0] for each in objects}
    digest = hashlib.sha256()
    for each in objects:
        # With this attribute, an agent says itself what its arguments and data amount to.
        stated = getattr(each, "fingerprint", None)
        is_stated = isinstance(stated, str)
        root = (type(each), stated) if is_stated else (each, arguments)
        digest.update(_Walk(packages, text_of, not is_stated).digest(root).encode())
    return digest.hexdigest()


class _Walk:
    def __init__(
        self, packages: set[str], text_of: Callable[[object], str | None], reads_files: bool
    ) -> None:
        """The code of these packages counts even if they are installed like libraries."""
        self._packages, self._text_of, self._reads_files = packages, text_of, reads_files
        self._seen: dict[int, tuple[int, object]] = {}

    def digest(self, root: object) -> str:
        digest, waiting = hashlib.sha256(), [root]
        while waiting:
            own, held = self._parts(waiting.pop())
            content = own if isinstance(own, bytes) else own.encode(errors="backslashreplace")
            digest.update(b"%d %d " % (len(content), len(held)) + content)
            waiting += reversed(held)
        return digest.hexdigest()

    def _parts(self, value: Any) -> Parts:
        if self._reads_files and isinstance(value, str | Path) and _is_input(value):
            return file_digest(Path(value)), ()
        if type(value) in _PLAIN:
            return value if isinstance(value, bytes) else repr(value), ()
        # Whether two equal constants are one object is the compiler's choice.
        if type(value) is tuple:
            return "tuple", value
        if type(value) is frozenset:
            return "set", sorted(map(self._alone, value))
        if isinstance(value, CodeType):
            return value.co_code, (value.co_names, value.co_consts)
        if id(value) in self._seen:
            return f"again {self._seen[id(value)][0]}", ()
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, type | FunctionType | ModuleType):
            return self._code_parts(value)
        return self._data_parts(value)

    def _alone(self, member: object) -> str:
        """Of a set's member, whose turn must not decide what counts as seen."""
        known = len(self._seen)
        digest = self.digest(member)
        while len(self._seen) > known:
            self._seen.popitem()
        return digest

    def _data_parts(self, value: Any) -> Parts:
        kind = type(value)
        if is_generator(value):  # each hand seeds it anew
            return "generator", ()
        if (text := self._text_of(value)) is not None:
            return text, ()
        if isinstance(value, set):
            return "set", [frozenset(value)]
        if kind is list:
            return "list", value
        if kind is dict:
            return "dict", list(value.items())
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return value.tobytes(), (str(value.dtype), value.shape)
        if hasattr(kind, "data_ptr"):  # torch's tensor. NumPy has no bfloat16
            tensor = value.detach().to_dense()
            is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
            return "tensor", [(tensor.float() if is_narrow else tensor).numpy(force=True)]
        if isinstance(value, property):
            return "property", [value.fget]
        if isinstance(value, cached_property):
            return "property", [value.func]
        if isinstance(value, staticmethod | classmethod):
            return "method", [value.__func__]
        if "__wrapped__" in getattr(value, "__dict__", ()):  # by a cache or a compiler
            return "wrapper", [value.__wrapped__]
        if hasattr(kind, "__func__"):
            return "method", [value.__func__, value.__self__]
        return "object", [kind, *_state_of(value)]

    def _code_parts(self, value: Any) -> Parts:
        if isinstance(value, ModuleType):
            return value.__name__, ()
        if isinstance(value, type):
            if not self._is_users(value.__module__):
                return value.__qualname__, ()
            members = [each for each in vars(value).items() if each[0] not in _CLASS_NOTES]
            return value.__qualname__, (value.__bases__, *members)
        if not self._is_users(value.__globals__.get("__name__")):
            return value.__qualname__, [getattr(value, "__wrapped__", None)]
        cells = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                cells.append(cell.cell_contents)
        defaults = value.__defaults__, value.__kwdefaults__
        return "function", (value.__code__, defaults, cells, self._used_by(value))

    def _used_by(self, function: FunctionType) -> list[tuple[str, object]]:
        """The globals that it reads, and what it may read of the user's modules that it reaches."""
        steps = list(_instructions(function.__code__))
        names = sorted({step.argval for step in steps if step.opcode in dis.hasname})
        read = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
        used = [(name, function.__globals__[name]) for name in read if name in function.__globals__]
        used += self._imported_by(steps, function.__globals__.get("__package__"))
        opened = set()
        for _, value in used:  # which grows, for a module inside a module
            if isinstance(value, ModuleType) and value not in opened:
                opened.add(value)
                members = vars(value) if self._is_users(value.__name__) else {}
                used += [(name, members[name]) for name in names if name in members]
        return [each for each in used if each[0] != "__file__"]

    def _imported_by(
        self, steps: list[dis.Instruction], package: str | None
    ) -> Iterator[tuple[str, ModuleType]]:
        """The user's modules that a function imports only when it runs."""
        for place, step in enumerate(steps):
            if step.opname != "IMPORT_NAME":
                continue
            level, members = steps[place - 2].argval, steps[place - 1].argval
            with suppress(Exception):  # the import may be one that is allowed to fail
                name = resolve_name("." * level + step.argval, package)
                if self._is_users(name.partition(".")[0]):
                    yield name, importlib.__import__(name, fromlist=members or ["__name__"])

    def _is_users(self, module_name: str | None) -> bool:
        package = (module_name or "__main__").partition(".")[0]
        if package in _OURS or package in sys.stdlib_module_names:
            return False
        if package in self._packages:
            return True
        if module := sys.modules.get(package):
            places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
        else:
            spec = find_spec(package)
            places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        return not any(place and place.startswith(_LIBRARIES) for place in places)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _state_of(value: Any) -> list[Any]:
    """What a pickle would hold. Of a lock, an open file or the like, that is nothing."""
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        # A scripted module keeps its weights and its code in C++.
        scripted = [value.state_dict(), getattr(value, "code", None)] if is_module(value) else []
        return [getattr(value, "__dict__", None), *scripted]
    if isinstance(reduced, str):
        return [reduced]
    return [list(each) if isinstance(each, Iterator) else each for each in reduced[1:5]]


def _is_input(path: str | Path) -> bool:
    # A bare word is seldom meant as a path, and a table may hold millions of them.
    if isinstance(path, str) and not ("." in path or os.sep in path):
        return False
    is_file = os.path.isfile(path)  # noqa: PTH113 (this one never raises)
    return is_file and not str(path).endswith(_OUTPUT_SUFFIXES)
