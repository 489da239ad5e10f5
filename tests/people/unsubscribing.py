"""A site that mails people, and their view of its preferences page."""

import re
from contextlib import contextmanager

import httpx

from handbell.http.server import serving
from handbell.standins import SmtpStandIn
from storage import suppressions
from storage.access import links

ZOE = {"person": "zoe@example.com", "email": "Zoe@example.com", "phone": "+12025550143"}
ONE_CLICK = {"List-Unsubscribe": "One-Click"}
WORDS = {"title": "Hello", "body": "{{ text }}"}
TYPES = {
    "sms": None,
    "chat": None,
    "personal": None,
    "comment": WORDS
    | {
        "channels": ["console", "email", "text", "slack", "teams"],
        "category": "comments",
        "label": "Comments",
        "locales": {"fr": {"label": "Commentaires"}},
    },
    "weekly_digest": WORDS | {"channels": ["email", "text"], "html": "<body>{{ text }}</body>"},
    "receipt": WORDS | {"channels": ["email"], "required": True, "label": "Receipts"},
}


@contextmanager
def mailing(site):
    with SmtpStandIn() as site.relay:
        table = {"email": site.relay.table()}
        site.configure(channels=table, types=TYPES, http={"public_url": site.http_url})
        yield site


@contextmanager
def browsing(site):
    with serving(site.service), httpx.Client(trust_env=False, verify=False, timeout=60) as client:
        yield client


def submit(site, type="comment", to=ZOE, tenant="acme", channel="email"):
    """What routing made of it."""
    result = site.submit(type=type, to=[to], tenant=tenant, channels=[channel])
    routing = result["notices"][0]["channels"][channel]
    return routing["reason"] or routing["resolution"]


def received(site, **fields):
    """The mail as the relay got it."""
    assert submit(site, **fields) == "selected"
    with site.worker():
        site.wait_until_settled()
    return site.relay.mails[-1]


def link_for(site, category="comments", locale="en"):
    digest = suppressions.digest_of(ZOE["email"])
    return links.url_of(links.Link(digest, "acme", ZOE["person"], category, locale), site.http_url)


def boxes(html):
    found = re.findall(r'name="on" value="([^"]*)"( checked)?', html)
    return {value: bool(checked) for value, checked in found}


def saving(html, *flipped):
    """The form that a browser posts, once these boxes have been clicked."""
    on = [value for value, is_on in boxes(html).items() if is_on != (value in flipped)]
    return {"do": "save", "on": on, "was_on": re.findall(r'name="was_on" value="([^"]*)"', html)}
