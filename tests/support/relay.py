"""A TCP proxy on loopback that can fall silent, or lead somewhere else."""

import socket
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit

from .waiting import free_port


def on_port(url, port):
    parts = urlsplit(url)
    return parts._replace(netloc=f"{parts.netloc.rpartition(':')[0]}:{port}").geturl()


class Relay:
    """Stands before the server in `url`. Its own `url` leads there through it."""

    def __init__(self, url):
        self._target = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", free_port()))
        self.url = on_port(url, self._listener.getsockname()[1])
        self._links = []
        self._silences_new_links = False
        self._last_words = None

    def __enter__(self):
        Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error):
        _hang_up(self._listener)
        self.cut()

    def silence(self):
        """Open connections forward nothing more, not even their end. New ones work."""
        for link in list(self._links):
            link.is_silent = True

    def silence_after(self, words):
        """The next connection whose client says this falls silent, once the server has heard."""
        self._last_words = words

    @contextmanager
    def silencing_everything(self):
        """New connections too, while the block lasts. None of them ever recovers."""
        self._silences_new_links = True
        self.silence()
        try:
            yield
        finally:
            self._silences_new_links = False

    @contextmanager
    def leading_to(self, port):
        """Cuts the open connections. Those that are made meanwhile stay with the other server."""
        usual, self._target = self._target, port
        self.cut()
        try:
            yield
        finally:
            self._target = usual

    def cut(self):
        links, self._links = self._links, []
        for link in links:
            link.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    server = socket.create_connection(("127.0.0.1", self._target))
                except OSError:
                    client.close()
                    continue
                link = _Link(client, server)
                self._links.append(link)
                link.is_silent |= self._silences_new_links
                for source, sink in ((client, server), (server, client)):
                    Thread(target=self._forward, args=(link, source, sink), daemon=True).start()

    def _forward(self, link, source, sink):
        with suppress(OSError):  # The other direction may have closed the link already.
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if link.is_silent:
                    continue
                if source is link.client and (words := self._last_words) and words in data:
                    link.is_silent, self._last_words = True, None
                sink.sendall(data)
        if link.is_silent:
            source.close()
        else:
            link.close()


class _Link:
    def __init__(self, client, server):
        self.client, self.server = client, server
        self.is_silent = False

    def close(self):
        _hang_up(self.client)
        _hang_up(self.server)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
