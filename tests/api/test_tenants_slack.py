"""Tenants' own Slack workspaces."""

import base64

from handbell.standins import faults
from notices.channel import Channel, connection_name
from notices.outcome import Kind
from storage.queue import connections

from ..recovery import crashes
from ..support.site import HQ_TOKEN
from ..support.waiting import wait_until
from .support import ANA, by_channel, problem


def chat(caller, text="hello", to=None):
    return by_channel(caller.submit(text, type="chat", to=[to or {"room": "ops"}]))["slack"]


def posts(site):
    return [(post.token, post.channel, post.text) for post in site.slack.posts]


def test_a_tenant_uses_its_own_connection_or_none(each_api):
    api, site = each_api, each_api.site
    with site.worker():
        api.acme.connect("xoxb-acme", ops="C0ACME")
        site.wait_for(chat(api.acme, "acme's"), "delivered")
        assert site.delivery(chat(api.globex)).reason == "no_credentials"
        assert site.delivery(chat(api.acme, to={"room": "dev"})).reason == "no_mapping"  # HQ's.

        api.globex.connect("xoxb-globex", ops="C0GLOBEX")
        site.wait_for(chat(api.globex, "globex's"), "delivered")
        site.wait_for(by_channel(api.acme.submit("to HQ", type="alert"))["hq"], "delivered")
    assert posts(site) == [
        ("xoxb-acme", "C0ACME", "acme's"),
        ("xoxb-globex", "C0GLOBEX", "globex's"),
        (HQ_TOKEN, "C0OPS", "to HQ"),
    ]


def test_what_is_queued_for_a_removed_connection_is_skipped(api):
    api.acme.connect("xoxb-acme", ops="C0ACME")
    id = chat(api.acme)
    assert api.acme.delete("/v1/connections/slack").status_code == 204
    with api.site.worker():
        assert api.site.wait_for(id, "skipped").reason == "no_credentials"
    assert api.site.slack.calls == []


def test_a_new_token_lifts_a_hold_with_no_restart(api):
    site = api.site
    site.slack.fail(faults.Refuse("token_expired"), token="xoxb-old", times=None)
    api.acme.connect("xoxb-old", ops="C0ACME")
    with site.worker():
        id = chat(api.acme)
        wait_until(lambda: connections.read(["slack/acme"])["slack/acme"].held)
        assert "token_expired" in api.acme.read(f"/v1/deliveries/{id}")["explanation"]
        api.acme.connect("xoxb-new", ops="C0ACME")
        site.wait_for(id, "delivered")
    assert posts(site) == [("xoxb-new", "C0ACME", "hello")]


def test_a_token_is_encrypted_at_rest_and_opens_for_its_own_tenant_alone(api):
    site, token = api.site, "xoxb-a-marker-to-look-for"
    answer = api.acme.put("/v1/connections/slack", json={"token": token, "rooms": {"ops": "C0A"}})
    assert answer.json() == {"tenant": "acme", "rooms": {"ops": "C0A"}}
    [(sealed,)] = site.sql("SELECT sealed_token FROM slack_workspaces")
    on_disk = b"".join(path.read_bytes() for path in (site.folder / ".handbell").iterdir())
    assert sealed.encode() in on_disk
    assert token.encode() not in on_disk + base64.b64decode(sealed)

    site.sql("UPDATE slack_workspaces SET tenant = 'globex'")
    with site.worker():
        chat(api.globex)
        wait_until(lambda: connections.read(["slack/globex"])["slack/globex"].held)
    assert site.slack.calls == []


def test_a_bad_connection_is_refused_without_quoting_its_token(api):
    cases = [
        ({"token": "xoxb-marker\n"}, "token:"),
        ({"rooms": {}}, "token:"),
        ({"token": "xoxb-marker", "rooms": {"ops": "#ops"}}, "rooms.ops:"),
        ("xoxb-marker", "must be an object"),
    ]
    for given, cause in cases:
        detail = problem(api.acme.put("/v1/connections/slack", json=given), 422)
        assert detail.startswith(cause) and "marker" not in detail
    assert api.site.service.workspaces.tenants() == []


def test_a_direct_message_whose_answer_was_lost_is_found_in_its_stored_conversation(each_api):
    site, stored_before_posting = each_api.site, []

    def look(call):
        if call.method == "chat.postMessage":
            stored_before_posting.append(site.delivery(id).attempt.destination)

    each_api.acme.connect("xoxb-acme")
    site.slack.fail(faults.Drop(stored=True))
    site.slack.on_call = look
    id = chat(each_api.acme, to=ANA)
    with site.worker():
        delivery = site.wait_for(id, "delivered")
    [post] = site.slack.posts
    assert stored_before_posting == [post.channel] and post.channel.startswith("D")
    assert delivery.reference == post.ts and "ambiguous" in site.events(id)


def test_a_conversation_that_could_not_be_opened_leaves_no_doubt(api):
    site = api.site
    api.acme.connect("xoxb-acme")
    site.slack.fail(faults.Drop(stored=False), method="conversations.open", channel="U0ANA")
    site.slack.fail(faults.Refuse("user_not_found"), method="conversations.open", channel="U0BO")
    ana, bo = chat(api.acme, to=ANA), chat(api.acme, to={"person": "bo", "slack_user": "U0BO"})
    with site.worker():
        site.wait_for(ana, "delivered")
        assert site.wait_for(bo, "failed").reason == "user_not_found"
    assert "ambiguous" not in site.events(ana)
    assert len(site.slack.posts) == 1


def test_the_command_line_connects_a_tenant_while_a_worker_runs(embedded):
    site, connect = embedded, ("connect", "slack", "--tenant", "acme", "--room", "ops=C0ACME")
    with site.worker():
        done = site.cli(*connect, stdin="xoxb-acme\n")
        site.wait_for(site.queue(type="chat", tenant="acme"), "delivered")
    assert posts(site) == [("xoxb-acme", "C0ACME", "hello")]
    assert "xoxb" not in done.stdout + done.stderr

    assert "token:" in site.cli(*connect, stdin="", exit=1).stderr
    unkeyed = site.cli(*connect, stdin="xoxb-acme", exit=1, HANDBELL_ENCRYPTION_KEY="")
    assert "HANDBELL_ENCRYPTION_KEY" in unkeyed.stderr
    site.cli("disconnect", "slack", "--tenant", "acme")
    assert site.delivery(site.queue(type="chat", tenant="acme")).reason == "no_credentials"


def test_a_connection_shows_its_rooms_and_its_health_and_never_its_token(api):
    site, path = api.site, "/v1/connections/slack"
    assert api.acme.get(path).status_code == 404
    api.acme.connect("xoxb-acme", ops="C0ACME")
    well = {"status": "ok", "reason": None, "held_since": None, "resumes_at": None}
    shown = {"tenant": "acme", "rooms": {"ops": "C0ACME"}, "health": well}
    assert api.acme.read(path) == api.operator.read(path, tenant="acme") == shown

    result = api.acme.submit(type="personal", to=[{"person": "ana", "slack_user": "U0ANA"}])
    sending = crashes.claim(site, by_channel(result)["slack"])
    crashes.settle(site, sending, Kind.BLOCKED, "invalid_auth")
    held = api.acme.read(path)["health"]
    assert (held["status"], held["reason"]) == ("held", "invalid_auth") and held["held_since"]
    api.acme.connect("xoxb-new", ops="C0ACME")
    assert api.acme.read(path) == shown
    with connections.changing([name := connection_name(Channel.SLACK, "acme")]) as state:
        state[name] = state[name]._replace(resume_at=site.clock.now() + 60)
    waiting = api.acme.read(path)["health"]
    assert waiting["status"] == "waiting" and waiting["resumes_at"]
