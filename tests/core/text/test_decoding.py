"""Bytes become text whatever is wrong with them."""

import pytest

from gitmemory.core.text.decoding import decode_any_text, decode_utf8_leniently


def test_a_byte_order_mark_is_dropped_and_a_bad_byte_replaced():
    assert decode_utf8_leniently(b"\xef\xbb\xbfcaf\xe9") == "caf\ufffd"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_any_file_is_read_by_its_byte_order_mark(encoding):
    assert decode_any_text("\ufeffcafé".encode(encoding)) == "café"
