"""A mail relay that only counts, so that it costs far less than any sender.

One thread serves every connection. It offers PIPELINING, as real relays do, and no TLS.
"""

import re
import selectors
import socket
import time
from threading import Event, Thread
from typing import Any, NamedTuple, Self

from bench.provider import Counting

_END = b"\r\n.\r\n"
_SUBJECT = re.compile(rb"^Subject: (.*)\r$", re.MULTILINE)
_OK = b"250 2.0.0 Ok\r\n"
_REPLIES = {
    b"EHLO": b"250-relay\r\n250-PIPELINING\r\n250 8BITMIME\r\n",
    b"DATA": b"354 Go on\r\n",
    b"QUIT": b"221 2.0.0 Bye\r\n",
}


class Arrival(NamedTuple):
    at: float
    recipient: str
    subject: str


class Relay(Counting):
    def __init__(self) -> None:
        self.calls: list[Any] = []
        self.cpu_seconds = 0.0
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port: int = self._listener.getsockname()[1]
        self._stopping = Event()
        self._thread = Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def arrivals(self) -> list[Any]:
        return self.calls

    def texts(self) -> list[str]:
        return [f"{mail.recipient} {mail.subject}" for mail in self.calls]

    def _serve(self) -> None:
        with self._listener, selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            while not self._stopping.is_set():
                for key, _ in selector.select(0.1):
                    if key.data is None:
                        client = _Client(self._listener.accept()[0], self.calls)
                        selector.register(client.socket, selectors.EVENT_READ, client)
                    elif not key.data.serve():
                        selector.unregister(key.fileobj).data.socket.close()
                self.cpu_seconds = time.thread_time()
            for key in selector.get_map().values():
                if key.data:
                    key.data.socket.close()


class _Client:
    def __init__(self, connected: socket.socket, mails: list[Arrival]) -> None:
        self.socket, self._mails = connected, mails
        self._unread = self._recipient = b""
        self._is_in_mail = False
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connected.sendall(b"220 relay\r\n")

    def serve(self) -> bool:
        """Answers all that has come. False once the client has gone."""
        try:
            more = self.socket.recv(65536)
            self._unread += more
            if replies := b"".join(iter(self._next_reply, None)):
                self.socket.sendall(replies)
        except ConnectionError:
            return False
        return bool(more)

    def _next_reply(self) -> Any:
        said, end, rest = self._unread.partition(_END if self._is_in_mail else b"\r\n")
        if not end:
            return None
        self._unread = rest
        if self._is_in_mail:
            subject = found[1] if (found := _SUBJECT.search(said)) else b""
            self._mails.append(Arrival(time.time(), self._recipient.decode(), subject.decode()))
            self._is_in_mail = False
            return b"250 2.0.0 Ok: queued as 4%010X\r\n" % len(self._mails)
        verb = said[:4].upper()
        if verb == b"RCPT":
            self._recipient = said.partition(b"<")[2].partition(b">")[0]
        self._is_in_mail = verb == b"DATA"
        return _REPLIES.get(verb, _OK)
