"""The unsubscribe link, and the preferences behind it."""

import re
import string
from base64 import urlsafe_b64decode
from email import message_from_bytes

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from channels.config import parse_settings
from handbell import health
from notices.channel import Channel
from notices.people import Mute, MutedBy, Person
from notices.suppression import Cause, Suppression
from storage import people, suppressions
from storage.access import links
from storage.engine import database

from .unsubscribing import (
    ONE_CLICK,
    ZOE,
    boxes,
    browsing,
    link_for,
    mailing,
    received,
    saving,
    submit,
)

ID = ZOE["person"]
NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=200)


@pytest.fixture
def site(embedded):
    with mailing(embedded):
        yield embedded


@pytest.fixture
def client(site):
    with browsing(site) as client:
        yield client


def stored(site):
    return site.sql("SELECT * FROM people"), site.sql("SELECT * FROM suppressions")


def suppress(address, cause, tenant=""):
    with database.transaction():
        suppressions.add(suppressions.digest_of(address), Suppression(cause, 1, tenant))


def off(client, url):
    return {value for value, is_on in boxes(client.get(url).text).items() if not is_on}


def test_one_click_stops_that_category_for_that_tenant_and_address(store):
    with mailing(store), browsing(store) as client:
        message = received(store, type="weekly_digest").parsed()
        url = message["List-Unsubscribe"].strip("<>")
        assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
        assert f"\n{url}" in message.get_body(["plain"]).get_content()
        assert re.search(f'href="{url}".*</body>', message.get_body(["html"]).get_content())
        token = url.rpartition("/")[2]
        assert b"zoe" not in urlsafe_b64decode(token + "==").lower()

        assert client.get(url).status_code == client.head(url).status_code == 200
        assert stored(store) == ([], [])
        assert client.post(f"{url}?utm_source=x", data=ONE_CLICK).status_code == 200
        assert stored(store)[0] == [] and "zoe" not in str(stored(store)).lower()

        another_id = {"person": "m2", "email": "zoe@EXAMPLE.com"}
        assert submit(store, "weekly_digest", another_id) == "unsubscribed"
        assert submit(store, "weekly_digest", tenant="globex") == "selected"
        assert submit(store, "weekly_digest", channel="text") == "selected"
        assert submit(store, "comment") == "selected"


def test_one_click_may_be_multipart_and_repeated(site, client):
    for _ in range(2):
        answer = client.post(link_for(site), files={"List-Unsubscribe": (None, "One-Click")})
        assert answer.status_code == 200
    assert submit(site) == "unsubscribed"


def test_required_mail_has_no_link_and_nor_has_any_without_a_public_url(site):
    assert b"nsubscribe" not in received(site, type="receipt").content
    site.configure(http={"public_url": None})
    assert b"nsubscribe" not in received(site).content


@pytest.mark.parametrize("letters", ["x", "𠮷"])
def test_the_header_works_with_the_longest_names(site, letters):
    name = letters * 200
    site.configure(types={"comment": {"category": name}})
    content = received(site, tenant=name, to=ZOE | {"person": name}).content
    assert max(map(len, content.splitlines())) <= 998
    header = message_from_bytes(content)["List-Unsubscribe"]
    assert header.isascii() and ("\n" in header) != letters.isascii()
    with browsing(site) as client:
        client.post("".join(header.split()).strip("<>"), data=ONE_CLICK).raise_for_status()
    assert submit(site, tenant=name) == "unsubscribed"


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(min_size=16, max_size=16), NAMES, NAMES, NAMES, st.data())
def test_a_token_gives_back_its_link_and_no_other_spelling_does(embedded, digest, a, b, c, data):
    link = links.Link(digest.hex(), a, b, c, "pt-BR")
    url = links.url_of(link, "https://example.com/notify/")
    token = url.removeprefix("https://example.com/notify/hooks/unsubscribe/")
    assert links.read(token) == link and token[-1].isalpha()
    at, letter = data.draw(st.integers(0, len(token))), data.draw(st.sampled_from("aZ-_+/=. é"))
    altered = {token[:at], token[:at] + letter + token[at:], token[:at] + letter + token[at + 1 :]}
    altered |= {token[:-1] + last for last in string.ascii_letters}
    assert not any(map(links.read, altered - {token}))


def test_an_altered_link_and_a_strange_form_get_a_page_and_change_nothing(site, client):
    url = link_for(site)
    for altered in (url[:-2], f"{url}=", f"{url}/", f"{url}%20", site.http_url + links.PATH):
        for answer in (client.get(altered), client.post(altered, data=ONE_CLICK)):
            assert (answer.status_code, "<h1>" in answer.text) == (404, True)
    assert client.post(f"{url}%0A", data=ONE_CLICK).status_code == 404
    assert client.post(url, data={"do": "erase"}).status_code == 400
    assert client.post(url, data={"category": "receipt"}).status_code == 400
    assert client.post(url, content="x" * 300_000).status_code == 413
    unoffered = ["email:receipt", "console:comments", "slack:comments", "text:*", "text:x", "x"]
    assert client.post(url, data={"do": "save", "was_on": unoffered}).status_code == 303
    assert stored(site) == ([], [])


def test_the_page_offers_what_can_reach_them_in_their_language(site, client):
    page = client.get(link_for(site, locale="fr-CA"))
    assert list(boxes(page.text)) == [
        *("email:comments", "text:comments", "email:weekly_digest", "text:weekly_digest")
    ]
    names = re.findall(r'class="name"[^>]*>([^<]*)', page.text)
    assert names == ["Commentaires", "Weekly digest", "Receipts"]
    assert "zoe" not in page.text.lower()
    assert page.headers["referrer-policy"] == "no-referrer"
    assert page.headers["cache-control"] == "no-store"
    assert "noindex" in page.headers["x-robots-tag"]
    site.service.workspaces.put("acme", "xoxb-acme", {})
    assert "slack:comments" in boxes(client.get(link_for(site)).text)


def test_two_tabs_keep_each_others_choices_and_only_a_mute_makes_a_record(site, client):
    url = link_for(site)
    old = client.get(url).text
    client.post(url, data=saving(old, "email:weekly_digest"))
    assert people.get("acme", ID) is None
    client.post(url, data=saving(old, "text:comments"))
    client.post(url, data=saving(old))
    assert off(client, url) == {"email:weekly_digest", "text:comments"}
    assert people.get("acme", ID).muted["comments"][Channel.TEXT].by is MutedBy.PERSON
    assert submit(site, channel="text") == "muted"


def test_the_applications_mutes_show_and_each_can_be_turned_on_alone(site, client):
    url, mute = link_for(site), Mute(MutedBy.APPLICATION, 1)
    with people.editing("acme", [ID]) as edited:
        muted = {"*": {Channel.TEXT: mute}, "comments": {Channel.EMAIL: mute}}
        edited.people[ID] = Person(ID, name="Zoë", muted=muted)
    assert off(client, url) == {"email:comments", "text:comments", "text:weekly_digest"}
    client.post(url, data=saving(client.get(url).text, "email:comments", "text:comments"))
    assert submit(site) == submit(site, channel="text") == "selected"
    assert people.get("acme", ID) == Person(
        ID, name="Zoë", muted={"weekly_digest": {Channel.TEXT: mute}}
    )


def test_a_complaint_shows_and_is_lifted_only_for_what_they_turn_on(site, client):
    url = link_for(site)
    suppress(ZOE["email"], Cause.COMPLAINT, "globex")
    assert off(client, url) == set()
    suppress(ZOE["email"], Cause.COMPLAINT, "acme")
    client.post(url, data={"do": "undo"})
    assert off(client, url) == {"email:comments", "email:weekly_digest"}
    assert "marked as spam" in client.get(url).text
    client.post(url, data={"do": "resubscribe"})
    assert (submit(site), submit(site, "weekly_digest")) == ("selected", "unsubscribed")
    assert submit(site, tenant="globex") == "suppressed"


def test_a_bounce_and_a_stop_show_but_cannot_be_lifted(site, client):
    with people.editing("acme", [ID]) as edited:
        edited.people[ID] = Person(ID, phone=ZOE["phone"])
    suppress(ZOE["email"], Cause.NO_MAILBOX)
    suppress(ZOE["phone"], Cause.STOP)
    page = client.post(link_for(site), data={"do": "resubscribe"}, follow_redirects=True).text
    assert "undelivered" in page and "START" in page
    assert (submit(site), submit(site, channel="text")) == ("suppressed", "opted_out")


def test_a_link_outlasts_its_category(site, client):
    url = link_for(site, "old-<news>")
    page = client.post(url, data={"do": "unsubscribe"}, follow_redirects=True).text
    assert "Old &lt;news&gt;" in page and "Undo" in page
    assert "always sent" in client.get(link_for(site, "receipt")).text


@pytest.mark.parametrize(
    ("more", "warning"),
    [
        ("", "mail of types.news has no unsubscribe link"),
        ("required = true", None),
        ("[http]\npublic_url = 'http://example.com'", "not https"),
        ("[http]\npublic_url = 'http://[::1]:8025'", None),
        ("[http]\npublic_url = 'https://example.com/notify/'", None),
    ],
)
def test_check_says_what_links_need(more, warning):
    config = "[channels.email]\nhost = '127.0.0.1'\nfrom = 'a@example.com'\n"
    config += f"[types.news]\nchannels = ['email']\nbody = 'News'\n{more}"
    found = [finding for _, finding in health.check_config(parse_settings(config.encode()))]
    warned = [one.message for one in found if one.level == "warning"]
    assert [warning in one for one in warned] == ([True] if warning else [])
    assert any("/hooks/" in one.message for one in found) == ("public_url" in more)
