"""A sensitive type's words are shown nowhere, and are kept only while a send may need them."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from handbell import actions, intake, restore
from handbell.standins import SmtpStandIn
from handbell.standins.faults import Drop, Hang, RateLimit, Refuse
from notices import lifecycle
from notices.errors import Conflict, SetupError
from notices.request import Request
from notices.status import Status
from notices.times import timestamp
from storage.change import changing_deliveries
from storage.deleting.erasure import erase_person
from storage.engine import database

from ..api.support import ANA, served
from ..pages.visitor import Visitor
from ..support.clock import skip_to_revisits
from ..support.site import request
from ..support.waiting import wait_until
from .dumps import attachment, dump, found_in

CODE = "QZ-481516"
BOB = {"person": "bob", "phone": "+12025550144", "email": "bob@example.org"}
SECRET = {"sensitive": True, "title": "{{ text }}", "body": "Your code is {{ text }}"}


@pytest.fixture
def relay():
    with SmtpStandIn() as standing_in:
        yield standing_in


@pytest.fixture
def site(store, relay):
    store.configure(
        channels={"email": relay.table()},
        types={
            "code": SECRET | {"channels": ["text"]},
            "room_code": SECRET | {"channels": ["hq"]},
            "any_code": SECRET | {"channels": ["email", "text", "slack"]},
        },
    )
    return store


def send(site, to=(ANA,), type="code", code=CODE, **fields):
    """Returns the ids of its deliveries."""
    result = site.submit(code, type=type, to=list(to), **fields)
    return [one["id"] for notice in result["notices"] for one in notice["deliveries"]]


def kept(site):
    tables = ("words", "parts", "attachments")
    return {table for table in tables if site.sql(f"SELECT 1 FROM {table}")}


def end(id, before_writing=lambda: None):
    with changing_deliveries([id]) as change:
        change.save(lifecycle.moved(change.deliveries[id], Status.FAILED, "refused"))
        before_writing()


def test_no_dump_page_answer_or_log_holds_a_code_that_was_sent(site, relay, request, caplog):
    caplog.set_level(logging.INFO)
    site.twilio.fail(Refuse(21211, echo=True), channel=BOB["phone"])
    files = [attachment(f"Also {CODE}", f"{CODE}.txt")]
    with served(site) as api, Visitor(site.http_url) as visitor:
        api.acme.connect("xoxb-acme")
        visitor.sign_in()
        result = api.acme.submit(CODE, type="any_code", to=[ANA, BOB], key="k", attachments=files)
        assert found_in(dump(site, request), [CODE])
        with site.worker():
            site.wait_until_settled()
        assert CODE in site.texts()[0] and CODE in relay.mails[0].parsed()["Subject"]

        paths = ["/deliveries", f"/requests/{result['id']}"]
        for notice in result["notices"]:
            paths += [f"/notices/{notice['id']}"]
            paths += [f"/deliveries/{one['id']}" for one in notice["deliveries"]]
        shown = [str(api.acme.read(f"/v1{path}")) + visitor.read(path) for path in paths]
    logged = str([vars(record) for record in caplog.records])
    assert not found_in(str([result, shown, logged, dump(site, request)]), [CODE])


def test_a_wiped_code_cannot_be_read_in_the_sqlite_file(embedded):
    embedded.configure(types={"code": SECRET | {"channels": ["text"]}})
    end(*send(embedded))
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    assert CODE.encode() not in Path(database.proxy.obj.database).read_bytes()


def test_shared_words_stay_for_the_last_who_needs_them(site):
    cleo = {"person": "cleo", "email": "cleo@example.org"}
    ids = send(site, [BOB, cleo], "any_code", attachments=[attachment(CODE)])
    mail, text, last_mail = [id for id in ids if site.delivery(id).status == "queued"]
    end(mail)
    assert kept(site) == {"words", "parts", "attachments"}
    end(last_mail)
    assert kept(site) == {"words"}
    end(text)
    assert not kept(site)


def test_two_who_finish_together_do_not_leave_the_words_to_each_other(site):
    for _ in range(10):
        # SQLite has one writer at a time, so they cannot meet there.
        together = Barrier(2 if site.database_url else 1, timeout=30)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(end, send(site, [ANA, BOB]), [together.wait] * 2))
        assert not kept(site)


def test_words_go_with_expiry_withdrawal_and_a_restore(site):
    send(site, expires_at=timestamp(site.clock.now() + 60))
    site.clock.advance(61)
    site.sweep()
    assert not kept(site)

    actions.withdraw(site.submit(CODE, type="code", to=[ANA, BOB])["id"])
    assert not kept(site)

    send(site)
    assert any(list(restore.give_up(site.clock.now() + 1, "someone", preview=False)))
    assert not kept(site)


def test_a_superseded_code_goes_also_within_one_batch(site):
    send(site, topic="login")
    bodies = [request(code, type="code", to=[ANA], topic="login") for code in ("second", "third")]
    intake.submit_many(site.service, list(map(Request.model_validate, bodies)))
    assert ["third" in body for (body,) in site.sql("SELECT body FROM words")] == [True]


def test_a_skipped_code_is_not_kept_or_retried(site):
    ids = send(site, [{"person": "ana"}], "any_code", attachments=[attachment(CODE)])
    assert not kept(site)
    with pytest.raises(Conflict, match="sensitive"):
        actions.retry(site.service, ids[0], "someone")

    [skipped_later] = send(site)
    site.configure(channels={"text": None})
    with site.worker():
        site.wait_for(skipped_later, "skipped")
    assert not kept(site)


def test_a_code_that_must_be_tried_again_still_has_its_words(site):
    site.twilio.fail(RateLimit("0"))
    [id] = send(site)
    with site.worker():
        assert site.wait_for(id, "sent").attempts == 2
    assert not kept(site)


def test_a_code_in_doubt_is_wiped_and_fails_if_it_never_went(site):
    site.slack.fail(Drop(stored=False))
    [id] = send(site, [{"room": "ops"}], "room_code")
    with site.worker():
        site.wait_for(id, "ambiguous")
    assert not kept(site)
    site.clock.advance(60)
    skip_to_revisits(site)
    site.sweep()
    assert (site.delivery(id).status, site.delivery(id).reason) == ("failed", "words_wiped")


def test_erasing_the_last_who_needed_the_words_wipes_them(site):
    site.twilio.fail(Hang(stored=True))
    anas, bobs = send(site, [ANA, BOB])
    end(bobs)
    with site.worker():
        site.wait_for(anas, "sending")
        erase_person("default", "ana")
        assert not kept(site)
        wait_until(lambda: site.twilio.calls)
        site.twilio.release()


def test_a_repeat_with_another_code_is_the_same_request(site):
    to, files = [ANA | {"data": {"text": CODE}}], [attachment(CODE)]
    first = send(site, to, "any_code", key="k", attachments=files)
    assert send(site, [ANA], "any_code", code="another", key="k") == first
    with pytest.raises(Conflict):
        send(site, [BOB], "any_code", key="k")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"channels": ["console"]}, "remove console"), ({"when_unsure": "send_again"}, "when_unsure")],
)
def test_settings_that_would_keep_the_words_are_refused(embedded, setting, cause):
    with pytest.raises(SetupError, match=f"types.code.*{cause}"):
        embedded.configure(types={"code": SECRET | {"channels": ["text"]} | setting})
