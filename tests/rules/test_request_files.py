"""Cutting a file into requests, however it was laid out and however it arrives."""

import json
import sys
import tracemalloc
from itertools import chain, pairwise, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notices.documents import MAX_BYTES, TOO_LARGE, load_json
from notices.errors import Refusal
from notices.request_file import split_requests

BOM = b"\xef\xbb\xbf"
GOOD = {"type": "alert", "to": [{"room": "ops"}], "data": {"text": 'a "quoted" ], {\\'}}
LINE = json.dumps(GOOD)

texts = st.text('{}[],:"\\\n\r aé😀\u2028\ufeff', max_size=6)
values = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=5,
)
requests = st.lists(values.map(lambda data: {**GOOD, "data": data}), min_size=1, max_size=4)


def pieces(*chunks):
    return list(chain.from_iterable(split_requests(chunks)))


def read(text):
    """Each piece's line, with its document, or None if it is refused."""

    def parsed(piece):
        try:
            return None if piece.problem else load_json(piece.raw)
        except Refusal:
            return None

    return [(piece.line, parsed(piece)) for piece in pieces(text.encode())]


def in_chunks(raw, size):
    return [raw[start : start + size] for start in range(0, len(raw), size)]


@given(
    requests,
    st.sampled_from([None, 0, 2, "\t"]),
    st.booleans(),
    st.sampled_from([b"", BOM]),
    st.sampled_from(["\n", "\r\n", "\n\n", " \r\n \r\n"]),
    st.booleans(),
)
def test_every_layout_gives_the_same_requests(documents, indent, array, bom, newline, ends_line):
    parts = [documents] if array else documents
    text = "\n".join(json.dumps(part, indent=indent, ensure_ascii=False) for part in parts)
    raw = bom + (text + "\n" * ends_line).replace("\n", newline).encode()
    assert [load_json(piece.raw) for piece in pieces(raw)] == documents


@given(
    st.lists(st.sampled_from([*in_chunks(b'{}[],:"\\\n\r a\xff', 1), BOM, b'{"to"']), max_size=40),
    st.sets(st.integers(0, 60)),
)
def test_any_chunking_of_any_bytes_gives_the_same_pieces(parts, cuts):
    raw = b"".join(parts)
    chunks = [raw[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert pieces(*chunks) == pieces(raw)


@pytest.mark.parametrize("size", [65535, 65536, 65537, 4001])
def test_an_array_on_one_long_line_survives_a_cut_inside_an_escape(size):
    documents = [{"text": '\\"],' * 20_000}, {"text": '"' * 70_000}, GOOD]
    found = pieces(*in_chunks(json.dumps(documents).encode(), size))
    assert [load_json(piece.raw) for piece in found] == documents


def test_lines_are_counted_through_blank_ones_and_joined_files():
    text = f"\ufeff\r\n{LINE}\r\n\r\n\ufeff{LINE}\n  \n{LINE}"
    assert read(text) == [(2, GOOD), (4, GOOD), (6, GOOD)]


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_line_cut_short_anywhere_is_refused_alone(indent):
    for end in range(1, len(LINE)):
        lines = [LINE, LINE[:end], LINE[:end], LINE]
        found = read("".join(f"{indent}{line}\n" for line in lines))
        assert [one for one in found if one[1]] == [(1, GOOD), (4, GOOD)], LINE[:end]
        assert found[1] == (2, None)


def test_an_indented_object_cut_short_after_any_line_is_refused_alone():
    lines = json.dumps(GOOD, indent=2).splitlines()
    for end in range(1, len(lines)):
        assert read("\n".join(lines[:end] + lines)) == [(1, None), (end + 1, GOOD)]


def test_an_unclosed_object_in_an_array_does_not_swallow_the_rest():
    text = f"[\n  {LINE},\n  {LINE[:-1]},\n  {LINE},\n  {LINE}\n]"
    assert read(text) == [(2, GOOD), (3, None), (4, GOOD), (5, GOOD)]


def test_recipients_that_nobody_indented_stay_in_their_request():
    text = '{"type": "alert", "to": [\n{"room": "ops"},\n{"room": "dev"}\n]}'
    assert read(text) == [(1, json.loads(text))]


def test_an_array_that_is_never_closed_is_reported_where_it_opens():
    *good, last = pieces(f"\n[\n{LINE},\n{LINE},\n".encode())
    assert [piece.line for piece in good] == [3, 4]
    assert (last.line, last.problem) == (2, "the array is never closed")


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n", "[{},\n{},\n{}]"])
def test_an_oversized_request_is_refused_alone_and_one_at_the_limit_is_not(layout):
    largest, over = (json.dumps({"a": "x" * (MAX_BYTES - 9 + extra)}) for extra in (0, 1))
    found = pieces(*in_chunks(layout.format(largest, over, LINE).encode(), 50_000))
    assert [(piece.line, piece.problem) for piece in found] == [
        (1, None),
        (2, TOO_LARGE),
        (3, None),
    ]
    assert len(found[0].raw) == MAX_BYTES


def test_utf_16_is_refused_once_for_the_whole_file():
    with pytest.raises(Refusal, match="save it as UTF-8"):
        pieces(f"{LINE}\r\n{LINE}\r\n".encode("utf-16"))


def test_a_request_is_handed_over_as_soon_as_its_line_ends():
    chunks = iter([f"{LINE}\n".encode(), b"unread"])
    assert len(next(split_requests(chunks))) == 1
    assert list(chunks) == [b"unread"]


def test_a_line_of_any_length_is_read_in_bounded_memory():
    tracemalloc.start()
    try:
        [piece] = chain.from_iterable(split_requests(repeat(b"x" * 65536, 400)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert piece.problem == TOO_LARGE
    assert peak < 3 * MAX_BYTES


@pytest.mark.parametrize("unit", [f"{LINE}\n", f"[{LINE},", "{[\n", "\\", "\n"])
def test_the_work_grows_in_line_with_the_file(unit):
    def calls(count):
        events, before = [], sys.getprofile()
        sys.setprofile(lambda frame, event, _: events.append(event))
        try:
            pieces(*in_chunks((unit * count).encode(), 1000))
        finally:
            sys.setprofile(before)
        return len(events)

    assert calls(1000) < 11 * calls(100)
