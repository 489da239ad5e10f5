"""A visitor with no browser, and deliveries for one to find."""

import html
import re

import httpx

from handbell.standins import faults
from storage import workers
from storage.access import keys

PERSON = {"person": "u17", "phone": "+12025550143"}


class Visitor(httpx.Client):
    def __init__(self, url):
        # No certificates: loading them is most of a client's cost, and this is plain HTTP.
        super().__init__(
            base_url=url, follow_redirects=True, trust_env=False, verify=False, timeout=60
        )

    def sign_in(self, tenant=None, scopes=()):
        self.key, secret = keys.create(tenant, scopes=scopes)
        self.token = form_token(self.post("/sign-in", data={"key": secret}))
        return self

    def read(self, path, **query):
        answer = self.get(path, params=query or None)
        assert answer.status_code == 200, answer.text
        return words(answer)

    def act(self, path, **fields):
        return self.post(path, data={"token": self.token, **fields})

    def confirm(self, path, **fields):
        """Opens a confirmation, and submits the form that it holds."""
        asked = self.get(path)
        action = re.search(r'<main.*<form method="post" action="([^"]+)"', asked.text, re.DOTALL)
        return self.post(html.unescape(action[1]), data={"token": form_token(asked), **fields})

    def listed(self, **query):
        """The ids that a search shows, through all its pages."""
        answer, ids = self.get("/deliveries", params=query), []
        while True:
            assert answer.status_code == 200, answer.text
            ids += re.findall(r'href="/notices/\w+#(\w+)"', answer.text)
            if not (older := re.search(r'rel="next" href="([^"]+)"', answer.text)):
                return ids
            answer = self.get(html.unescape(older[1]))


def form_token(answer):
    return re.search(r'name="token" value="(\w+)"', answer.text)[1]


def words(answer):
    seen = re.sub(r'<span class="unseen">.*?</span>|<[^>]*>', "", answer.text)
    return " ".join(html.unescape(seen).split())


def seem_to_work():
    """For the next few seconds a worker counts as running, though nothing is sent."""
    workers.beat(workers.Worker("idle", "run", {}, []))


def failed(site, text="hello", **fields):
    site.slack.fail(faults.Refuse("not_in_channel"), containing=text)
    return _worked(site, site.queue(text, **fields), "failed")


def exhausted(site, **fields):
    site.configure(delivery={"retry_base_seconds": 0.001, "retry_cap_seconds": 0.001})
    site.slack.fail(faults.Refuse("request_timeout"), times=8)
    return _worked(site, site.queue(**fields), "failed")


def ambiguous(site, text="in doubt", **fields):
    site.configure(delivery={"sweep_seconds": 600, "lookup_delay_seconds": 600})
    site.slack.fail(faults.Drop(stored=False), containing=text)
    return _worked(site, site.queue(text, **fields), "ambiguous")


def _worked(site, id, status):
    with site.worker():
        site.wait_for(id, status)
    return id
