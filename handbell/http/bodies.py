"""Reads bodies and forms, within limits on each one and on all that are under way."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from starlette.requests import Request

from notices.documents import MAX_BYTES, TOO_LARGE
from notices.errors import TooLarge, Unavailable

MAX_FORM_FIELDS = 100

_SMALL_BYTES = 32 * 1024
_LARGE_AT_ONCE = 64
_LARGE_AT_ONCE_FOR_A_KEY = 16
_WAIT_SECONDS = 30


class LargeUploads:
    """Only so many are read at once. The rest wait in the network, which takes no memory here."""

    def __init__(self) -> None:
        self._all = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._by_key: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def place(self, key_id: str) -> AsyncIterator[None]:
        own = self._by_key.setdefault(key_id, asyncio.Semaphore(_LARGE_AT_ONCE_FOR_A_KEY))
        async with AsyncExitStack() as places:
            try:
                async with asyncio.timeout(_WAIT_SECONDS):
                    await places.enter_async_context(own)
                    await places.enter_async_context(self._all)
            except TimeoutError:
                raise Unavailable("too many large uploads are under way") from None
            yield


async def read_body(request: Request, key_id: str) -> bytes:
    async with holding_body(request, key_id) as body:
        return body


@asynccontextmanager
async def holding_body(request: Request, key_id: str) -> AsyncIterator[bytes]:
    """A large one keeps its place among the uploads until the block ends."""
    body = bytearray()
    chunks = _chunks(request, MAX_BYTES, TOO_LARGE)
    if not _SMALL_BYTES < _declared_length(request) <= MAX_BYTES:
        while len(body) <= _SMALL_BYTES:
            if not (chunk := await anext(chunks, b"")):
                yield bytes(body)
                return
            body += chunk
    async with request.state.large_uploads.place(key_id):
        async for chunk in chunks:
            body += chunk
        whole = bytes(body)
        del body
        yield whole


async def read_small_body(request: Request, max_bytes: int, too_large: str) -> bytes:
    body = bytearray()
    async for chunk in _chunks(request, max_bytes, too_large):
        body += chunk
    return bytes(body)


async def read_form(
    request: Request, max_bytes: int, max_fields: int = MAX_FORM_FIELDS
) -> list[tuple[str, str]]:
    too_large = f"a form may hold at most {max_bytes // 1024} KiB"
    text = (await read_small_body(request, max_bytes, too_large)).decode(errors="replace")
    try:
        return parse_qsl(text, keep_blank_values=True, max_num_fields=max_fields)
    except ValueError:
        raise TooLarge(f"a form may hold at most {max_fields} fields") from None


async def _chunks(request: Request, max_bytes: int, too_large: str) -> AsyncIterator[bytes]:
    """Stops at the limit, whatever length the caller declared."""
    if _declared_length(request) > max_bytes:
        raise TooLarge(too_large)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > max_bytes:
            raise TooLarge(too_large)
        if chunk:
            yield chunk


def _declared_length(request: Request) -> int:
    return int(request.headers.get("content-length", 0))
