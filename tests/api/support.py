"""A served installation, and callers of its API."""

import json
import socket
from contextlib import contextmanager
from http.client import HTTPResponse

import httpx

from handbell.http.server import serving
from storage.access import keys

from ..support.site import request

PHONE = "+12025550143"
ANA = {"person": "ana", "phone": PHONE, "slack_user": "U0ANA"}


class Caller(httpx.Client):
    def __init__(self, site, secret=None):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        super().__init__(
            base_url=site.http_url, headers=headers, timeout=60, trust_env=False, verify=False
        )

    def read(self, path, **params):
        response = self.get(path, params=params or None)
        assert response.status_code == 200, response.text
        return response.json()

    def submit(self, text="hello", **fields):
        response = self.post("/v1/requests", json=request(text, **fields))
        assert response.status_code == 202, response.text
        return response.json()

    def tell(self, text="hello", person="ana", **fields):
        """Puts a notice in a person's inbox, and returns it."""
        return self.submit(text, type="personal", to=[{"person": person}], **fields)["notices"][0]

    def connect(self, token, **rooms):
        response = self.put("/v1/connections/slack", json={"token": token, "rooms": rooms})
        assert response.status_code == 200, response.text

    def pages(self, path, **params):
        while True:
            page = self.read(path, **params)
            yield page
            if page["next_cursor"] is None:
                return
            params["cursor"] = page["next_cursor"]


class Api:
    """A site that is being served, with a caller for two tenants, an operator and nobody."""

    def __init__(self, site):
        self.site = site
        self.operator_key, secret = keys.create(None)
        self.operator = Caller(site, secret)
        self.acme = Caller(site, keys.create("acme")[1])
        self.globex = Caller(site, keys.create("globex")[1])
        self.nobody = Caller(site)


@contextmanager
def served(site, **options):
    api = Api(site)
    with serving(site.service, **options), api.operator, api.acme, api.globex, api.nobody:
        yield api


def by_channel(result):
    [notice] = result["notices"]
    return {delivery["channel"]: delivery["id"] for delivery in notice["deliveries"]}


def problem(response, status):
    """Checks that it is a well-formed problem with that status, and returns its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert (response.json()["code"] == "internal") == (status == 500)
    return response.json()["detail"]


def fault(response):
    """What a program reads of a problem."""
    problem(response, response.status_code)
    return response.status_code, response.json()["code"], response.json().get("field")


def connect(site):
    return socket.create_connection(("127.0.0.1", site.http_port), timeout=20)


def head(route, caller=None, *headers):
    key = [f"Authorization: {caller.headers['authorization']}"] if caller else []
    return "\r\n".join([f"{route} HTTP/1.1", "Host: localhost", *key, *headers, "", ""]).encode()


def answer(connection):
    """The next status on a bare socket, and the `detail` if it is a problem."""
    with HTTPResponse(connection) as response:
        response.begin()
        is_problem = response.getheader("content-type") == "application/problem+json"
        body = response.read()
        assert not is_problem or json.loads(body)["code"] != "internal"
        return response.status, json.loads(body)["detail"] if is_problem else None
