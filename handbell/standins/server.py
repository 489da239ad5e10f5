"""What the stand-ins share: starting and stopping, the record of calls, and acting out faults."""

import asyncio
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from .faults import Drip, Drop, Fault, Hang, RateLimit, RawAnswer, Refuse
from .http import Request, Response, ServerConnection
from .listener import Listener

Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class Call:
    """An API call, recorded on arrival. `status` is None unless and until it is answered."""

    method: str
    token: str
    channel: str
    text: str
    at: float
    status: int | None = field(default=None, compare=False)


@dataclass(slots=True)
class Exchange:
    """A call together with everything needed to answer it."""

    call: Call
    request: Request
    arguments: dict[str, Any]
    fault: Fault | None = None


@dataclass(eq=False)
class _Rule:
    fault: Fault
    times: int | None
    method: str
    channel: str | None
    token: str | None
    containing: str | None

    def matches(self, call: Call) -> bool:
        return (
            self.times != 0
            and self.method == call.method
            and self.channel in (None, call.channel)
            and self.token in (None, call.token)
            and (self.containing or "") in call.text
        )


class StandIn(ABC, Generic[Record]):
    """A provider on a real socket.

    The hooks run on the server's only thread, so nothing else is answered until they return.
    """

    send_method: ClassVar[str]

    def __init__(self, *, host: str = "127.0.0.1", port: int = 0) -> None:
        self.host = host
        self.port = port
        self.latency = 0.0
        self.calls: list[Call] = []
        self.in_flight = 0
        self.most_in_flight = 0
        self.fault_picker: Callable[[Call], Fault | None] | None = None
        self.on_call: Callable[[Call], object] | None = None
        self.on_stored: Callable[[Record], object] | None = None
        self._rules: list[_Rule] = []
        self._lock = threading.Lock()
        self._hanging: set[asyncio.Future[None]] = set()
        self._listener: Listener | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    def start(self) -> Self:
        """Listen; after a `stop()`, on the same port and with the same records."""
        if self._listener is None:
            self._listener = Listener(self.host, self.port, self._handle)
            self.port = self._listener.port
            self._listener.start()
        return self

    def stop(self) -> None:
        """Cut the open connections and refuse new ones."""
        if self._listener is not None:
            self._listener.close()
            self._listener = None

    def fail(
        self,
        fault: Fault,
        *,
        times: int | None = 1,
        method: str | None = None,
        channel: str | None = None,
        token: str | None = None,
        containing: str | None = None,
    ) -> None:
        """Have the next `times` matching calls (None: all) meet the fault. Older rules win."""
        rule = _Rule(fault, times, method or self.send_method, channel, token, containing)
        with self._lock:
            self._rules.append(rule)

    def heal(self) -> None:
        """Forget every rule given to `fail()`."""
        with self._lock:
            self._rules.clear()

    def release(self) -> None:
        """Answer the calls that are hanging now."""
        if self._listener is not None:
            self._listener.loop.call_soon_threadsafe(self._wake_hanging)

    @abstractmethod
    def _read(self, request: Request) -> Exchange:
        """Work out which call this is, without acting on it."""

    @abstractmethod
    async def _perform(self, exchange: Exchange) -> Response:
        """Do what a healthy provider would."""

    @abstractmethod
    def _refusal(self, code: str | int, detail: str = "") -> Response:
        """An error in the provider's shape."""

    @abstractmethod
    def _rate_limited(self) -> Response:
        """The provider's 429, without Retry-After."""

    def _usual_headers(self) -> dict[str, str]:
        return {}

    async def _handle(self, connection: ServerConnection, request: Request) -> None:
        exchange = self._read(request)
        call = exchange.call
        sends = int(call.method == self.send_method)
        self.in_flight += sends
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            self.calls.append(call)
            if self.on_call:
                self.on_call(call)
            fault = exchange.fault = self._pick_fault(call)
            # A hanging call skips the latency, or it could miss a release() made meanwhile.
            if sends and self.latency and not isinstance(fault, Hang):
                await asyncio.sleep(self.latency)
            response = await self._respond(exchange, connection)
            if response is None:
                connection.close()
                return
            response.headers = self._usual_headers() | response.headers
            object.__setattr__(call, "status", response.status)  # frozen to everybody else
            if isinstance(fault, Drip):
                await connection.drip(response, fault.seconds)
                return
        finally:
            self.in_flight -= sends
        connection.send(response)  # last, so that whoever has an answer finds the records settled

    def _pick_fault(self, call: Call) -> Fault | None:
        with self._lock:
            for rule in self._rules:
                if rule.matches(call):
                    if rule.times is not None:
                        rule.times -= 1
                    return rule.fault
        return self.fault_picker(call) if self.fault_picker else None

    async def _respond(self, exchange: Exchange, connection: ServerConnection) -> Response | None:
        """The answer to give, or None to close the connection without one."""
        match exchange.fault:
            case Refuse(code, echo):
                return self._refusal(code, _quote(exchange) if echo else "")
            case RateLimit(retry_after):
                response = self._rate_limited()
                if retry_after is not None:
                    response.headers["Retry-After"] = retry_after
                return response
            case RawAnswer(status, body, stored, headers):
                if stored:
                    await self._perform(exchange)
                return Response(status, body, dict(headers))
            case Drop(stored):
                if stored:
                    await self._perform(exchange)
                return None
            case Hang(stored):
                return await self._hang(exchange, connection, stored)
            case Drip(stored=False):
                return Response(500)
            case _:
                return await self._perform(exchange)

    async def _hang(
        self, exchange: Exchange, connection: ServerConnection, stored: bool
    ) -> Response | None:
        released: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._hanging.add(released)
        try:
            response = await self._perform(exchange) if stored else None
            await asyncio.wait([released, connection.hung_up], return_when="FIRST_COMPLETED")
        finally:
            self._hanging.discard(released)
        if not connection.is_open:
            return None
        return response or await self._perform(exchange)

    def _wake_hanging(self) -> None:
        while self._hanging:
            self._hanging.pop().set_result(None)


def arrival(method: str, token: str, channel: object, text: object) -> Call:
    return Call(method, token, str(channel or ""), str(text or ""), time.time())


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _quote(exchange: Exchange) -> str:
    # Decoded as well as raw, so that a search for a leaked secret finds it as it was typed.
    request = exchange.request
    return (
        f"{request.verb} {request.path} token={exchange.call.token} "
        f"headers={request.headers} arguments={exchange.arguments}"
    )
