from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbpilot_protocols import ndjson
from nbpilot_protocols.wire import ProtocolError

values = st.lists(
    st.dictionaries(st.text(), st.text() | st.integers(-9, 9), max_size=3), max_size=5
)


def decode(*chunks):
    decoder = ndjson.Decoder()
    return [value for chunk in chunks for value in decoder.feed(chunk)] + list(decoder.close())


def test_a_split_at_every_byte_gives_the_same_values():
    sent = [{"text": "房价 🏠 \u2028 a\nb"}, {"n": 1}]
    data = b"".join(map(ndjson.encode, sent))
    assert all(decode(data[:at], data[at:]) == sent for at in range(len(data) + 1))
    assert decode(*(bytes([byte]) for byte in data)) == sent


@given(values, st.lists(st.integers(0, 400)), st.booleans())
def test_any_values_survive_any_chunking(sent, cuts, ascii_only):
    data = b"".join(ndjson.encode(value, ascii_only=ascii_only) for value in sent)
    edges = [0, *sorted(cuts), len(data)]
    assert decode(*(data[a:b] for a, b in pairwise(edges))) == sent
    assert data.isascii() or not ascii_only


def test_blank_lines_noise_and_a_missing_last_newline_are_tolerated():
    assert decode(b'\xef\xbb\xbf{"a":1}\r\n\n: ping\n{"b":2}') == [{"a": 1}, {"b": 2}]


@pytest.mark.parametrize(
    ("data", "cause"), [(b'{"a":1}\n{"b":', "cut"), (b'{"action": oops}\n', "not JSON")]
)
def test_a_damaged_object_is_never_skipped(data, cause):
    with pytest.raises(ProtocolError, match=cause):
        decode(data)


def test_an_endless_line_is_refused():
    with pytest.raises(ProtocolError, match="longer than"):
        decode(*[b"x" * 2**20] * 17)
