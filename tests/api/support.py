"""A served installation, and callers of its API."""

from contextlib import contextmanager

import httpx

from handbell.http.server import serving
from storage import keys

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
def served(site):
    api = Api(site)
    with serving(site.service), api.operator, api.acme, api.globex, api.nobody:
        yield api


def by_channel(result):
    [notice] = result["notices"]
    return {delivery["channel"]: delivery["id"] for delivery in notice["deliveries"]}


def problem(response, status):
    """Checks that it is a well-formed problem with that status, and returns its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]
