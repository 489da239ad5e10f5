"""Mail's way from a request to the relay."""

import base64
import json
import shutil
import sqlite3
from contextlib import closing
from itertools import pairwise
from threading import Barrier

import pytest

from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Drop, Hang, Say
from notices.errors import Conflict, Refusal
from storage import counters
from storage.engine import database
from storage.reads import history

from ..recovery import crashes
from ..support.waiting import wait_until

ZOE = {"person": "m1", "name": "Zoë", "email": "zoe@example.com"}
PDF = b"%PDF-1.4\n\x00\xff\r\n.\r\n" * 50
INVOICE = {
    "filename": "facture été.pdf",
    "content_type": "application/pdf",
    "content_base64": base64.encodebytes(PDF).decode(),
}
LETTER = {"channels": ["email"], "title": "Hello", "body": "{{ text }}"}


@pytest.fixture
def relay():
    with SmtpStandIn() as standing_in:
        yield standing_in


def with_mail(site, relay, **table):
    types = {"letter": LETTER, "urgent": LETTER | {"when_unsure": "send_again"}}
    site.configure(channels={"email": relay.table() | table}, types=types)


def mail(site, text="hello", **fields):
    return site.queue(text, **{"type": "letter", "to": [ZOE], **fields})


def test_a_mail_goes_whole_with_its_attachment_and_stays_sent(site, relay):
    with_mail(site, relay)
    long_text = "Ünïcode, and more of it than a payload holds. " * 400
    id = mail(site, long_text, attachments=[INVOICE])
    with site.worker():
        sent = site.wait_for(id, "sent")
    [received] = relay.mails
    message = received.parsed()
    assert message["To"].addresses[0].display_name == "Zoë"
    assert long_text.strip() in message.get_body(["plain"]).get_content()
    [attachment] = message.iter_attachments()
    assert (attachment.get_filename(), attachment.get_content()) == ("facture été.pdf", PDF)
    assert sent.attempt.id in received.message_id
    assert (sent.reference, sent.revisit_at) == (received.queue_id, None)
    assert (site.events(id), site.notice_status(id)) == (["queued", "sending", "sent"], "delivered")


def test_a_mails_lease_follows_its_own_timeout(embedded, relay):
    with_mail(embedded, relay)
    id = mail(embedded)
    with embedded.worker():
        attempt = embedded.wait_for(id, "sent").attempt
    assert attempt.lease_until - attempt.tried_at == pytest.approx(120 + 20 - 5)


def test_a_worker_killed_before_the_dot_leaves_no_doubt(site, relay):
    site.configure(delivery={"call_timeout_seconds": 1, "lease_seconds": 1.5})
    with_mail(site, relay, call_timeout_seconds=3)
    relay.fail(Stage.DATA, Hang(stored=False))
    id, worker = mail(site), site.spawn_worker()
    wait_until(lambda: relay.stages[Stage.DATA])
    site.kill(worker)
    with site.worker():
        site.wait_for(id, "sent")
    assert "ambiguous" not in site.events(id)
    assert len(relay.ended) == 1


def test_a_worker_that_lost_its_lease_writes_no_dot(store, relay):
    store.configure(delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600})
    with_mail(store, relay)

    def lose_the_lease(stage, recipient, fault_at=relay.fault_at):
        if stage is Stage.DATA:
            store.sql("UPDATE deliveries SET lease_until = 0")
            store.sweep()
        return fault_at(stage, recipient)

    relay.fault_at = lose_the_lease
    id = mail(store)
    with store.worker():
        wait_until(lambda: "unstarted" in store.events(id))
    assert (store.delivery(id).status, relay.ended) == ("queued", [])


def test_of_mails_that_ask_together_only_the_one_that_lost_its_lease_is_stopped(store, relay):
    store.configure(delivery={"retry_base_seconds": 600, "retry_cap_seconds": 600})
    with_mail(store, relay)
    relay.extensions.append("PIPELINING")
    lost, *others = store.queue_many("abcd", type="letter", to=[ZOE])

    def lose_one_lease():
        store.sql("UPDATE deliveries SET lease_until = 0 WHERE id = ?", lost)
        store.sweep()

    all_four = Barrier(4, lose_one_lease, timeout=20)

    def wait_for_the_others(stage, recipient):
        if stage is Stage.DATA:
            all_four.wait()

    relay.fault_at = wait_for_the_others
    with store.worker():
        wait_until(lambda: "unstarted" in store.events(lost))
        references = {store.wait_for(id, "sent").reference for id in others}
    assert store.delivery(lost).status == "queued"
    assert references == {one.queue_id for one in relay.ended}


def test_silence_after_the_dot_waits_for_proof_unless_the_type_says_otherwise(store, relay):
    with_mail(store, relay)
    relay.fail(Stage.DOT, Drop(stored=True), times=None)
    patient, urgent = mail(store, "patient"), mail(store, "urgent", type="urgent")
    with store.worker():
        wait_until(lambda: store.events(urgent).count("ambiguous") == 2)
        wait_until(lambda: store.delivery(urgent).revisits >= 2)  # And so past the delay again.
    assert [store.delivery(id).status for id in (patient, urgent)] == ["ambiguous"] * 2
    assert [store.delivery(id).attempts for id in (patient, urgent)] == [1, 2]
    assert len(relay.mails) == 3
    assert any("goes again, once" in (event.detail or "") for event in history.events(urgent))
    assert counters.totals()["repairs", "sent_again"] == 1


def test_what_was_withdrawn_or_is_kept_back_is_not_sent_again_when_unsure(store, relay):
    store.configure(delivery={"sweep_seconds": 600, "lookup_delay_seconds": 600})
    with_mail(store, relay)
    relay.fail(Stage.DOT, Drop(stored=True), times=None)
    ids = withdrawn, kept_back, wanted = [mail(store, type="urgent") for _ in range(3)]
    with store.worker():
        for id in ids:
            store.wait_for(id, "ambiguous")
    store.cli("withdraw", history.entry(withdrawn).request.id)
    store.sql("INSERT INTO kept_back VALUES (?)", kept_back)
    store.sweep()
    assert store.delivery(wanted).status == "ambiguous"

    store.sql("UPDATE deliveries SET doubted_at = doubted_at - 600, revisit_at = 0")
    store.sweep()
    assert [store.delivery(id).status for id in ids] == ["ambiguous", "ambiguous", "queued"]

    [answer] = store.json("withdraw", history.entry(wanted).request.id)
    assert (answer["cancelled"], answer["too_late"]) == ([], [wanted])
    assert "An earlier attempt may have been sent" in store.explanation(wanted)


def test_a_refused_sender_holds_mail_and_its_probes_keep_one_event(store, relay):
    with_mail(store, relay)
    relay.fail(Stage.MAIL, Say("550 5.7.1 Sender address rejected"), times=None)
    id = mail(store)
    with store.worker():
        wait_until(lambda: relay.stages[Stage.MAIL] >= 5)
        relay.heal()
        store.wait_for(id, "sent")
    events = history.events(id)
    assert [event.kind for event in events] == ["queued", "sending", "queued", "sending", "sent"]
    assert events[2].times == relay.stages[Stage.MAIL] - 1
    assert (store.delivery(id).attempts, store.delivery(id).event_count) == (1, 5)


def test_an_exhausted_mail_makes_no_dead_letter(embedded, relay):
    with_mail(embedded, relay)
    relay.fail(Stage.RCPT, Say("450 4.2.0 Mailbox busy"), times=None)
    id = mail(embedded)
    with embedded.worker():
        failed = embedded.wait_for(id, "failed")
    assert (failed.reason, failed.attempts, failed.ticket) == ("attempts_exhausted", 8, None)
    assert embedded.sql("SELECT 1 FROM work UNION ALL SELECT 1 FROM dead_letters") == []


def test_mails_are_spread_over_the_minute(store, relay):
    with_mail(store, relay, per_minute=300)
    ids = store.queue_many("abcdef", type="letter", to=[ZOE])
    with store.worker():
        starts = sorted(store.wait_for(id, "sent").attempt.tried_at for id in ids)
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 0.099
    assert starts[-1] - starts[0] >= 5 * 0.2 - 0.101


def test_a_hanging_relay_takes_no_slot_from_the_other_channels(embedded, relay):
    with_mail(embedded, relay)
    relay.fail(Stage.DATA, Hang(stored=False), times=4)
    ids = embedded.queue_many("abcdef", type="letter", to=[ZOE])
    with embedded.worker():
        wait_until(lambda: relay.stages[Stage.DATA] == 4)
        embedded.wait_for(embedded.queue(), "delivered")
        assert embedded.sql("SELECT count(*) FROM work") == [(2,)]
        relay.hang_up()
        embedded.wait_until_settled()
    assert {embedded.delivery(id).status for id in ids} == {"sent"}
    assert len(relay.mails) == 6


def test_a_bad_address_is_skipped_and_the_others_get_theirs(embedded, relay):
    with_mail(embedded, relay)
    to = [ZOE, {"person": "m2", "email": "no address"}, {"person": "m3"}]
    notices = embedded.submit(type="letter", to=to)["notices"]
    assert [one["deliveries"][0]["reason"] for one in notices] == [
        None,
        "bad_address",
        "no_address",
    ]


def test_a_mail_outlives_eight_workers_and_still_has_its_eight_attempts(store, relay):
    with_mail(store, relay)
    id = mail(store)
    for _ in range(8):
        crashes.claim(store, id)
        store.sweep()
    relay.fail(Stage.RCPT, Say("450 4.2.0 Mailbox busy"), times=7)
    with store.worker():
        assert store.wait_for(id, "sent").attempts == 16


def test_a_mail_that_kills_every_worker_is_given_up_in_the_end(embedded, relay):
    with_mail(embedded, relay)
    id = mail(embedded)
    for _ in range(24):
        assert embedded.delivery(id).status == "queued"
        crashes.claim(embedded, id)
        embedded.sweep()
    assert embedded.delivery(id).reason == "attempts_exhausted"


def test_a_mail_skipped_for_lack_of_a_table_is_retried_with_all_its_parts(embedded, relay):
    embedded.configure(types={"letter": LETTER | {"html": "<h1>{{ text }}</h1>"}})
    skipped = mail(embedded, attachments=[INVOICE])
    assert embedded.delivery(skipped).reason == "not_available"
    with_mail(embedded, relay)
    embedded.cli("retry", skipped)
    with embedded.worker():
        embedded.wait_until_settled()
    message = relay.mails[0].parsed()
    assert "<h1>hello</h1>" in message.get_body(["html"]).get_content()
    assert [one.get_content() for one in message.iter_attachments()] == [PDF]


def test_words_and_attachments_are_stored_once_for_a_thousand_people(store, relay):
    with_mail(store, relay)
    to = [{"person": f"u{n}", "email": f"u{n}@example.com"} for n in range(1000)]
    store.submit("x" * 8000, type="personal", to=to, attachments=[INVOICE])
    assert store.sql("SELECT count(*) FROM deliveries") == [(4000,)]
    [(words, parts, attachments)] = store.sql(
        """SELECT count(*), (SELECT count(*) FROM parts), (SELECT count(*) FROM attachments)
           FROM words"""
    )
    assert (words, parts, attachments) == (4, 1, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"content_base64": "not base64!"}, "content_base64: is not base64"),
        ({"content_base64": ""}, "content_base64: is empty"),
        ({"filename": "../etc/passwd"}, "filename: must be a file's name"),
        ({"filename": "a\r\nBcc: x@example.com"}, "filename: must be a file's name"),
        ({"content_type": "pdf"}, "content_type: must be a media type"),
        ({"content_type": "text/plain\r\nX: y"}, "content_type: must be a media type"),
        ({"content_type": "multipart/mixed"}, "content_type: cannot be multipart"),
    ],
)
def test_a_bad_attachment_refuses_the_request_by_name(embedded, relay, change, cause):
    with_mail(embedded, relay)
    with pytest.raises(Refusal, match=f"attachments.*{cause}"):
        mail(embedded, attachments=[INVOICE | change])
    assert embedded.sql("SELECT 1 FROM requests") == []


def test_attachments_need_a_type_that_offers_mail(embedded):
    with pytest.raises(Refusal, match="attachments: only email carries them"):
        embedded.submit(attachments=[INVOICE])


def test_a_key_covers_the_address_the_name_and_the_attachments(embedded, relay):
    with_mail(embedded, relay)
    first = {"key": "k", "attachments": [INVOICE]}
    unwrapped = INVOICE | {"content_base64": base64.b64encode(PDF).decode()}
    assert mail(embedded, **first) == mail(embedded, key="k", attachments=[unwrapped])
    for change in (
        {"to": [ZOE | {"email": "other@example.com"}]},
        {"to": [ZOE | {"name": "Other"}]},
        {"attachments": [INVOICE | {"content_base64": "AAAA"}]},
        {"attachments": []},
    ):
        with pytest.raises(Conflict):
            mail(embedded, **first | change)


def test_the_send_command_takes_an_address_a_name_and_a_file(embedded, relay):
    with_mail(embedded, relay)
    (embedded.folder / "invoice.pdf").write_bytes(PDF)
    send = ("send", "letter", "--person", "m1", "--email", ZOE["email"], "--data", "text=hi")
    assert "cannot read" in embedded.cli(*send, "--attach", "missing.pdf", exit=1).stderr
    preview = embedded.cli(*send, "--attach", "invoice.pdf", "--dry-run").stdout
    assert "attachments: invoice.pdf" in preview
    with embedded.worker():
        done = embedded.cli(*send, "--name", "Zoë", "--attach", "invoice.pdf", "--wait", "--json")
    assert json.loads(done.stdout)["notices"][0]["status"] == "delivered"
    assert ZOE["email"] not in done.stdout
    [attachment] = relay.mails[0].parsed().iter_attachments()
    assert (attachment.get_content_type(), attachment.get_content()) == ("application/pdf", PDF)


def test_a_proxy_that_mail_would_not_use_does_not_stop_it(embedded, relay):
    embedded.configure(channels={"hq": None, "slack": None, "text": None})
    with_mail(embedded, relay)
    id = mail(embedded)
    embedded.spawn_worker(HTTPS_PROXY="socks5://127.0.0.1:1", https_proxy="socks5://127.0.0.1:1")
    embedded.wait_for(id, "sent")


def test_a_backup_from_before_the_go_ahead_sends_nothing_twice(embedded, relay):
    embedded.configure(delivery={"sweep_seconds": 600})
    with_mail(embedded, relay)
    path, backup = embedded.folder / ".handbell" / "handbell.db", embedded.folder / "backup.db"

    def back_up(stage, recipient):
        if stage is Stage.DATA and not backup.exists():
            with closing(sqlite3.connect(path)) as live:
                live.execute("VACUUM INTO ?", [str(backup)])

    relay.fault_at = back_up
    id = mail(embedded)
    with embedded.worker():
        embedded.wait_for(id, "sent")
    database.close_database()
    shutil.copy(backup, path)
    assert embedded.json("status")[0]["restored_at"]
    assert embedded.sql("SELECT delivery_id FROM kept_back") == [(id,)]


def test_check_says_when_no_type_offers_an_installed_channel(embedded, relay):
    embedded.configure(channels={"email": relay.table()}, types={"personal": None})
    assert "no type offers email" in embedded.cli("check", exit=None).stdout
