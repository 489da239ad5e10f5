"""JSON from outside, held to limits and to what both databases can store."""

import json
import math
import re
from typing import Any

from notices.errors import Refusal, TooLarge
from notices.validation import field_path, quoted

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 32
TOO_LARGE = "the request is over the size limit of 1 MiB"
NOT_UTF8 = "not UTF-8 text; save it as UTF-8"
_TOO_DEEP = f"is nested past the depth limit of {MAX_DEPTH} levels"
_JSON_FAULTS = {
    "Extra data": "more follows the end of the object",
    "Expecting property name enclosed in double quotes": "expected a name in double quotes",
}
_EXACT_LENGTH = 16  # A float keeps any 15 digits.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class WrittenNumber(float):
    """A number such as 1.50 or 1e3, whose spelling a float would lose."""

    __slots__ = ("written",)
    written: str


def load_json(raw: bytes) -> Any:
    if len(raw) > MAX_BYTES:
        raise TooLarge(TOO_LARGE)
    try:
        document = _decoder.decode(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(NOT_UTF8) from None
    except json.JSONDecodeError as error:
        where = f"column {error.colno}"
        if error.lineno > 1:
            where += f" of its line {error.lineno}"
        cause = _JSON_FAULTS.get(error.msg, error.msg.removesuffix(" at"))
        raise Refusal(f"not valid JSON: {cause} at {where}") from None
    except RecursionError:
        raise Refusal(f"the request {_TOO_DEEP}") from None
    except ValueError:
        raise Refusal("not valid JSON: a number has too many digits") from None
    _check(document, ())
    return document


def as_stored(value: Any) -> str:
    """JSON that `from_stored` reads back with each number's spelling."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{as_stored(k)}:{as_stored(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_stored, value)) + "]"
    return value.written if isinstance(value, WrittenNumber) else _encode(value)


def from_stored(stored: str) -> Any:
    return _decoder.decode(stored)


def is_storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Refusal(f"the field {quoted(key)} appears twice in one object")
        found[key] = value
    return found


def _number(text: str) -> float:
    plain = float(text)
    if len(text) <= _EXACT_LENGTH and "e" not in text and repr(plain) == text:
        return plain
    number = WrittenNumber(text)
    number.written = text
    return number


_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_number)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def _check(value: Any, path: tuple[str | int, ...]) -> None:
    if isinstance(value, str):
        if found := _UNSTORABLE.search(value):
            what = "a NUL character" if found[0] == "\0" else "a lone surrogate"
            raise _fault_at(path, f"holds {what}")
    elif isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise _fault_at(path[:2], _TOO_DEEP)
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            _check(key, path)
            _check(child, (*path, key))
    elif isinstance(value, float) and not math.isfinite(value):
        raise _fault_at(path, "must be a finite number")


def _fault_at(path: tuple[str | int, ...], cause: str) -> Refusal:
    field = field_path(path)
    return Refusal.at(field, cause) if field else Refusal(f"the request: {cause}")
