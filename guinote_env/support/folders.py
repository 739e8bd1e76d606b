"""Keeping the folders of its maker out of a file that is handed on."""

import hashlib
import re

_BEFORE_PATH = re.compile(r"""(?:[\w.-]+:)+(?:\w+=[\w.-]*,)*\w+=["']?""")


def without_folders(spec: str) -> str:
    """`expert:policy=runs/a/cpu.onnx` as `expert:policy=cpu.onnx`.

    The paths may be another machine's, so nothing tells where one ends: all from the start of the
    first to the last slash goes.
    """
    folders, slash, name = spec.replace("\\", "/").rstrip("/").rpartition("/")
    before = _BEFORE_PATH.match(folders) if slash else None
    return (before[0] if before else "") + name


def public_name(name: str) -> str:
    """A player's. A tag in place of its folders keeps `a/cpu.onnx` apart from `b/cpu.onnx`."""
    if (short := without_folders(name)) == name:
        return name
    return f"{short}#{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"
