"""A person who calls with a token, and their stream."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPResponse

from ..api.support import Caller, connect, head


def as_person(api, person="ana", maker=None, **body):
    made = (maker or api.acme).post(f"/v1/people/{person}/tokens", json=body or None)
    assert made.status_code == 201, made.text
    return Caller(api.site, made.json()["token"])


def bodies(caller, path="/v1/me/inbox"):
    return [item["body"] for item in caller.read(path)["items"]]


class Stream:
    def __init__(self, response):
        self.response = response

    def next(self):
        """The next event's name and data, or None at the end."""
        fields = {}
        while line := self.response.readline().decode():
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
            if "data" in fields:
                return fields["event"], json.loads(fields["data"])
        return None

    def until(self, unread, newest):
        """An event may repeat the one before. The socket's timeout fails a wait in vain."""
        while True:
            name, data = self.next()
            assert name == "inbox"
            if (data["unread"], data["newest"] and data["newest"]["body"]) == (unread, newest):
                return data

    def rest(self):
        return [name for name, _ in iter(self.next, None)]


@contextmanager
def streaming(site, me):
    with connect(site) as connection, closing(HTTPResponse(connection)) as response:
        connection.settimeout(10)  # Less than the time between pings.
        connection.sendall(head("GET /v1/me/stream", me))
        response.begin()
        yield Stream(response)
