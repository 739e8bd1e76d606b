import codecs
import io

import pytest

from guinote_env import GuinoteError
from guinote_env.support.files import decoded, text_lines
from guinote_env.support.unpacking import unpacked

TEXT = "año\n\n“uno” € 1\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_text_is_the_same_however_it_is_saved_and_cut(mark, encoding, line_end):
    content = mark + TEXT.replace("\n", line_end).encode(encoding)
    assert decoded(content) == TEXT.strip()
    lines = text_lines((bytes([byte]) for byte in content), 99)
    assert list(lines) == [(1, "año"), (3, "“uno” € 1")]


def test_odd_bytes_are_read_without_a_warning(caplog):
    assert decoded(b"") == decoded(codecs.BOM_UTF8 * 2) == ""
    assert decoded(b"a\x81b") == "a\x81b"
    assert not caplog.records


def test_utf16_that_is_cut_short_is_explained():
    with pytest.raises(GuinoteError, match="UTF-16 text is truncated"):
        decoded("año".encode("utf-16")[:-1])


def test_joined_files_may_differ_in_their_encodings():
    content = b"".join("año\r\n".encode(each) for each in ("cp1252", "utf-8-sig", "utf-8"))
    lines = text_lines([content + b"\n last"], 9)
    assert list(lines) == [(1, "año"), (2, "año"), (3, "año"), (5, "last")]


def test_a_long_line_is_refused_before_its_end_and_the_next_is_read():
    stream = io.BufferedReader(io.BytesIO(b"abc\n" + b"x" * 10**6 + b"\nd\nabcd"))
    lines = text_lines(unpacked(stream), 3)
    assert [next(lines), next(lines)] == [(1, "abc"), (2, None)]
    assert stream.tell() < 10**6
    assert list(lines) == [(3, "d"), (4, None)]
