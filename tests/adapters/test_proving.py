"""`handbell check --send-to`, with the stand-ins behaving and with each assumption broken."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.conformance.provider import Provider
from channels.proving import SAMPLE
from channels.slack.proving import formatting
from handbell.http.server import serving
from handbell.proving.message import parse_destination
from handbell.proving.trial import Trial
from handbell.standins.faults import Drop, RawAnswer, Refuse, Unmarked
from handbell.standins.smtp import SmtpStandIn

from ..api.support import PHONE, served
from ..mail import test_plugin
from ..support.waiting import free_port

TEXT = f"text:{PHONE}"
MAIL = "email:zoe@example.com"


def set_up(site, relay):
    """With no types at all. Polls are rare, as they are in earnest."""
    site.relay, site.environment["HOOK"] = relay, "hook-secret"
    site.configure(
        types=None,
        delivery={"sweep_seconds": 30},
        http={"public_url": site.http_url},
        channels={"email": {**relay.table(), "hook_secret_env": "HOOK"}},
    )
    relay.reports.url, relay.reports.secret = f"{site.http_url}/hooks/email", "hook-secret"


@pytest.fixture
def ready(embedded):
    with SmtpStandIn() as relay:
        set_up(embedded, relay)
        yield embedded


@pytest.fixture
def live(ready):
    with serving(ready.service), ready.worker():
        yield ready


def steps(site, destination, seconds=20):
    trial = Trial(site.service, parse_destination(destination), "default", seconds)
    return {step.name: step for step in trial.steps("tester")}


def results(found):
    return {name: step.result for name, step in found.items()}


def fails(found, name, *words):
    assert [one.name for one in found.values() if one.result == "failed"] == [name], found
    assert all(one in found[name].message for one in words), found[name]


def test_every_step_passes_and_each_destination_gets_one_labelled_message(site):
    destinations = ["hq:ops", "slack:sales", "slack:@U0ANA", TEXT, MAIL, "hq:ops"]
    with SmtpStandIn() as relay:
        set_up(site, relay)
        with served(site) as api, site.worker():
            api.acme.connect("xoxb-acme", sales="C0SALES")
            options = [f"--send-to={one}" for one in destinations]
            lines = site.json("check", *options, "--tenant", "acme")

    taken = {}
    for line in lines:
        assert line["result"] == "passed", line
        assert site.delivery(line["delivery"]).tenant == "acme"
        taken.setdefault(line["destination"], []).append(line["step"])
    assert taken == {
        **{one: ["accepted", "look-up", "formatting"] for one in destinations[:3]},
        TEXT: ["accepted", "poll", "report", "delivered"],
        MAIL: ["accepted", "report", "delivered"],
    }
    posts = [(post.token, post.channel) for post in site.slack.posts]
    assert posts == [("xoxb-hq", "C0OPS"), ("xoxb-acme", "C0SALES"), ("xoxb-acme", "DU0ANA")]
    [text], [mail] = site.twilio.messages, relay.mails
    assert all(
        "Handbell test" in one for one in [*site.texts(), text.body, mail.parsed()["Subject"]]
    )


def test_a_failure_exits_1_and_the_other_destinations_are_still_tried(live):
    done = live.cli("check", "--send-to", "hq:nowhere", "--send-to", "hq:ops", exit=1)
    assert "Nothing was sent. The room 'nowhere' is not mapped" in done.stdout
    assert "passed   look-up" in done.stdout
    assert done.stderr.endswith("the check failed for hq:nowhere\n")


@pytest.mark.parametrize(
    ("options", "exit", "words"),
    [
        (["--send-to", "hq:ops"], 1, "no worker is running"),
        (["--send-to", "hq:ops", "--send-to", "console:ana"], 2, "CHANNEL:ROOM"),
        (["--send-to", "hq:ops", "--offline"], 2, "cannot go with --offline"),
        (["--tenant", "acme"], 2, "go with --send-to"),
    ],
)
def test_nothing_is_stored_if_it_cannot_be_run(embedded, options, exit, words):
    assert words in embedded.cli("check", *options, exit=exit).stderr
    assert embedded.sql("SELECT id FROM requests") == []


def test_slacks_broken_assumptions_are_each_named(live):
    live.slack.fail(Unmarked())
    fails(steps(live, "hq:dev"), "look-up", "dropped its marker")

    live.slack.refuses_blocks = "invalid_blocks"
    fails(steps(live, "hq:ops"), "formatting", "did not keep")
    live.slack.refuses_blocks = None

    live.slack.scopes.remove("channels:history")
    found = steps(live, "hq:ops")
    fails(found, "look-up", "missing_scope", "Grant the app channels:history")
    assert found["formatting"].result == "untried"

    live.slack.fail(Refuse("not_in_channel"))
    fails(steps(live, "hq:ops"), "accepted", "Invite it")

    live.slack.scopes.remove("chat:write")
    fails(steps(live, "hq:ops"), "accepted", "chat:write", "withdrawn")
    assert live.sql("SELECT id FROM deliveries WHERE status = 'queued'") == []


def test_a_look_up_that_would_cause_a_repeat_fails(live):
    empty = RawAnswer(200, json.dumps({"ok": True, "messages": []}).encode())
    live.slack.fail(empty, method="conversations.history", times=None)
    fails(steps(live, "hq:ops", 2), "look-up", "could go twice")


def test_a_block_that_slack_made_from_the_plain_text_does_not_pass():
    bold = {"type": "text", "text": SAMPLE.strip("*"), "style": {"bold": True}}
    post = {"ts": "1.5", "text": SAMPLE, "blocks": [{"elements": [{"elements": [bold]}]}]}
    assert formatting(lambda *_, **__: ({"messages": [post]}, None), "C1", "1.5").result == "failed"


def test_callbacks_that_never_come_fail_though_polls_bring_the_receipt(ready):
    ready.configure(delivery={"sweep_seconds": 0.2})
    ready.twilio.callback_via = f"http://127.0.0.1:{free_port()}"
    with ready.worker():
        found = steps(ready, TEXT, 2)
    fails(found, "report", "forwards /hooks/twilio")
    assert found["delivered"].result == "passed"


def test_wrongly_signed_callbacks_are_told_from_missing_ones(ready):
    ready.twilio.callback_via = ready.http_url
    with ready.worker():
        ready.configure(http={"public_url": f"{ready.http_url}/elsewhere"})
        with serving(ready.service):
            fails(steps(ready, TEXT, 3), "report", "signature")


def test_twilios_other_broken_assumptions_are_each_named(live):
    live.twilio.fail(Refuse(20404), method="fetch")
    fails(steps(live, TEXT), "poll", "20404")

    live.twilio.receipts = ["undelivered"]
    fails(steps(live, TEXT), "delivered", "handset")

    live.twilio.fail(Refuse(21211))
    fails(steps(live, TEXT), "accepted", "not valid")

    live.twilio.fail(Drop(stored=False))
    fails(steps(live, TEXT, 2), "accepted", "may have been sent")


def test_a_refused_or_bounced_address_fails_and_is_then_suppressed(live):
    fails(steps(live, "email:unknown@example.com"), "accepted", "mailbox")

    found = steps(live, "email:bounce@example.com")
    fails(found, "delivered", "mailbox does not exist")
    assert found["report"].result == "passed"

    fails(steps(live, "email:bounce@example.com"), "accepted", "Nothing was sent", "bounced")
    assert len(live.relay.mails) == 1


def test_a_mails_report_with_the_wrong_password_fails(live):
    live.relay.reports.secret = "another"
    fails(steps(live, MAIL, 3), "report", "Basic password")


def test_what_is_not_set_up_is_untried(ready):
    ready.configure(http={"public_url": None}, channels={"email": {"hook_secret_env": None}})
    ready.twilio.receipt_delay = 0
    with ready.worker():
        text, mail = steps(ready, TEXT), steps(ready, MAIL)
    assert list(results(text).values()) == ["passed", "passed", "untried", "passed"]
    assert "public_url" in text["report"].message
    assert results(mail) == {"accepted": "passed", "report": "untried", "delivered": "untried"}


def test_a_message_that_is_still_queued_at_the_limit_never_goes(live):
    live.cli("pause", "--channel", "hq")
    fails(steps(live, "hq:ops", 0.3), "accepted", "paused", "withdrawn")
    assert live.sql("SELECT status FROM deliveries") == [("cancelled",)]


def test_another_packages_adapter_is_proved_as_far_as_it_goes(embedded, monkeypatch):
    test_plugin.install(embedded.folder, monkeypatch)
    with Provider(test_plugin.TAKEN).listen() as provider:
        embedded.configure(channels={"email": {"adapter": "post-office", "base_url": provider.url}})
        with embedded.worker():
            found = results(steps(embedded, MAIL))
    assert found.pop("accepted") == "passed"
    assert found == dict.fromkeys(["look-up", "report", "delivered"], "untried")
    assert len(provider.requests) == 1


COURIER = """
from channels.adapter import Adapter
from notices.outcome import Found, Kind, Outcome, Report
from notices.status import Status


class Courier(Adapter):
    sent = set()

    def address_of(self, recipient):
        return recipient.phone

    def send(self, attempt):
        self.sent.add(attempt.id)
        return Outcome(Kind.ACCEPTED, reference="m-1", receipt_follows=True)

    def look_up(self, destination, doubts, now, timeout):
        return {one.attempt: Found("m-1") for one in doubts if one.attempt in self.sent}

    def poll(self, reference, deadline):
        return Report(f"{reference}:done", "done", Status.DELIVERED)
"""


def test_another_packages_look_up_and_poll_are_tried(embedded, monkeypatch):
    (embedded.folder / "courier.py").write_text(COURIER)
    metadata = embedded.folder / "courier-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: courier\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[handbell.adapters]\ncourier = courier:Courier\n")
    monkeypatch.syspath_prepend(embedded.folder)
    embedded.configure(channels={"text": None})
    embedded.configure(channels={"text": {"adapter": "courier"}})
    with embedded.worker():
        found = results(steps(embedded, TEXT))
    assert found.pop("report") == "untried"
    assert found == dict.fromkeys(["accepted", "look-up", "poll", "delivered"], "passed")


@given(st.sampled_from(["hq:", "slack:", "slack:@", "text:", "email:", "teams:", ""]), st.text())
def test_a_destination_is_refused_or_names_one_recipient_as_typed(start, rest):
    with suppress(ValueError):
        found = parse_destination(start + rest)
        assert ("room" in found.to) != ("person" in found.to)
        assert (start + rest).endswith(list(found.to.values())[-1])
