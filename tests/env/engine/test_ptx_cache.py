from types import SimpleNamespace
from unittest.mock import Mock

from guinote_env.cuda import ptx


def test_a_zeroed_block_of_ptx_is_compiled_again(tmp_path, monkeypatch):
    text = "add.s64 %rd1, %rd2, 1;\n" * 100
    monkeypatch.setattr(ptx, "compile_ptx", compiler := Mock(return_value=text))
    kernel = SimpleNamespace(__qualname__="step", stats=SimpleNamespace(cache_path=tmp_path))
    ptx.ptx_of(kernel, ())
    (file,) = tmp_path.glob("*.ptx")
    content = file.read_bytes()
    file.write_bytes(content[:512] + bytes(512) + content[1024:])
    assert [ptx.ptx_of(kernel, ()) for _ in range(2)] == [text.encode()] * 2
    assert compiler.call_count == 2
