"""Enough of protobuf's wire format to inspect an ONNX model before a runtime is given it."""

from collections.abc import Iterator

_VARINT, _LENGTH_PREFIXED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}  # by wire type

# From onnx.proto: by message, the numbers of the fields that can lead to a tensor.
_CHILDREN = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_EXTERNAL_DATA = 13  # of a tensor
_GRAPH = 7  # of a model
_METADATA, _KEY, _VALUE = 14, 1, 2  # of a model, and of each entry


def metadata_of(model: bytes) -> dict[bytes, bytes]:
    """Raises ValueError if the bytes are no whole message."""
    entries = (dict(_fields(part)) for number, part in _fields(model) if number == _METADATA)
    return {bytes(entry.get(_KEY, b"")): bytes(entry.get(_VALUE, b"")) for entry in entries}


def graph_of(model: bytes) -> bytes:
    """The bytes of its operators and weights."""
    return b"".join(part for number, part in _fields(model) if number == _GRAPH)


def has_external_data(model: bytes) -> bool:
    """Whether any tensor names another file. Raises ValueError like `metadata_of`."""
    pending = [("model", memoryview(model))]
    while pending:
        kind, message = pending.pop()
        for number, part in _fields(message):
            if kind == "tensor" and number == _EXTERNAL_DATA:
                return True
            if number in _CHILDREN[kind]:
                pending.append((_CHILDREN[kind][number], part))
    return False


def _fields(message: bytes | memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and the content of each field that is a message, a text or bytes."""
    content, position = memoryview(message), 0
    while position < len(content):
        tag, position = _varint(content, position)
        number, wire_type = (tag & 0xFFFFFFFF) >> 3, tag & 7  # protobuf reads a tag as 32 bits
        if not number or wire_type not in (_VARINT, _LENGTH_PREFIXED, *_FIXED_SIZES):
            raise ValueError("it has a field that cannot be read")
        if wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            value, position = _varint(content, position)
            size = value if wire_type == _LENGTH_PREFIXED else 0
        if position + size > len(content):
            raise ValueError("it ends inside a field")
        if wire_type == _LENGTH_PREFIXED:
            yield number, content[position : position + size]
        position += size


def _varint(content: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(content[start : start + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("it has a number that does not end")
