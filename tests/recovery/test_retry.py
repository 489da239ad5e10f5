"""An operator's retry, and the dead letters that it clears."""

import getpass
from concurrent.futures import ThreadPoolExecutor

import pytest

from actors.runtime import messages, topology
from handbell import actions
from handbell.standins import faults
from notices.errors import Conflict, Contended
from notices.outcome import Kind
from notices.status import Status
from storage import last_times
from storage.reads import history

from ..support.clock import expire
from ..support.waiting import wait_until
from . import crashes
from .crashes import DAY, ambiguous, failed


def dead_letters(site):
    return sum(site.service.dead_letters().counts().values())


def exhausted(site, texts):
    site.configure(delivery={"retry_base_seconds": 0.001, "retry_cap_seconds": 0.001})
    site.slack.fail(faults.Refuse("request_timeout"), times=None)
    ids = site.queue_many(texts)
    with site.worker():
        wait_until(lambda: dead_letters(site) == len(ids), 60)
    site.slack.heal()
    return ids


def test_a_retry_is_a_new_delivery_of_the_same_words_that_names_who_asked(embedded):
    old = failed(embedded, "R&D")
    [new] = embedded.json("retry", old)
    assert (new["retry_of"], new["status"], new["attempts"]) == (old, "queued", 0)
    assert new["operator"] == getpass.getuser()
    assert embedded.notice_status(old) == "routed"
    with embedded.worker():
        embedded.wait_for(new["id"], "delivered")
    assert (embedded.delivery(old).status, embedded.notice_status(old)) == ("failed", "delivered")
    assert [again["id"] for again in embedded.json("retry", old)] == [new["id"]]
    assert embedded.texts() == ["R&amp;D"]


def test_retries_that_race_make_one_delivery(store):
    old = failed(store)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda who: actions.retry(store.service, old, who), "abcdef"))
    assert len({answer.delivery.id for answer in answers}) == 1
    assert sum(answer.is_new for answer in answers) == 1


def test_a_skip_is_retried_only_once_routing_would_take_it(store):
    id = store.queue(to=[{"room": "new"}])
    with pytest.raises(Conflict, match=r"skipped again .*no_mapping"):
        actions.retry(store.service, id, "an operator")
    store.configure(channels={"hq": {"rooms": {"new": "C0NEW"}}})
    retry = actions.retry(store.service, id, "an operator").delivery
    with store.worker():
        store.wait_for(retry.id, "delivered")
    assert [(post.channel, post.text) for post in store.slack.posts] == [("C0NEW", "hello")]


def test_each_refused_retry_names_its_cause_and_the_good_one_still_goes(store):
    expired, withdrawn, good = failed(store), failed(store), failed(store)
    superseded = failed(store, topic="export")
    queued = store.queue(topic="export")
    expire(store, expired)
    actions.withdraw(history.entry(withdrawn).request.id)
    causes = {
        expired: "has expired",
        withdrawn: "was withdrawn",
        superseded: "was superseded",
        queued: "it is queued",
        "dlv_unknown": "no delivery has that id",
        "not UTF-8 \udcff": "no delivery has that id",
    }
    complaints = store.cli("retry", *causes, good, exit=1).stderr.splitlines()
    for complaint, cause in zip(complaints, causes.values(), strict=True):
        assert cause in complaint
    assert store.sql("SELECT retry_of FROM deliveries WHERE retry_of IS NOT NULL") == [(good,)]


def test_a_retry_needs_ids_or_a_filter_that_can_match(embedded):
    id = failed(embedded)
    assert "either ids, or filters" in embedded.cli("retry", "--yes", exit=2).stderr
    assert "either ids, or filters" in embedded.cli("retry", id, "--tenant", "a", exit=2).stderr
    refusal = embedded.cli("retry", "--status", "ambiguous", "--yes", exit=1).stderr
    assert "only to failed or skipped" in refusal


def test_a_bulk_retry_leaves_out_what_an_operator_resolved_unless_it_is_named(embedded):
    plain, resolved = failed(embedded), ambiguous(embedded)
    actions.resolve(resolved, Status.FAILED, "an operator")
    went = embedded.json("retry", "--status", "failed", "--yes")
    assert [one["retry_of"] for one in went] == [plain]
    went = embedded.json("retry", "--reason", "resolved_by_operator", "--yes")
    assert [one["retry_of"] for one in went] == [resolved]


def test_a_bulk_retry_run_twice_sends_what_its_preview_said_and_clears_their_letters(site):
    texts = [f"n{n}" for n in range(50)]
    ids = exhausted(site, texts)
    expire(site, *ids[:5])
    for id in ids[5:10]:
        actions.withdraw(history.entry(id).request.id)

    command = ("retry", "--reason", "attempts_exhausted")
    assert site.cli(*command).stdout.splitlines()[-3:] == [
        "5 left out: its request has expired",
        "5 left out: its notice was withdrawn",
        "40 would be retried. Add --yes to go ahead.",
    ]
    assert site.sql("SELECT count(*) FROM deliveries") == [(50,)]
    assert site.cli(*command, "--yes").stdout.endswith("\n40 retried.\n")
    assert site.cli(*command, "--yes").stdout.endswith("\n0 retried.\n")
    with site.worker():
        site.wait_until_settled()
        wait_until(lambda: dead_letters(site) == 0)  # Nor can the other ten ever be retried.
    assert sorted(site.texts()) == sorted(texts[10:])

    ids = exhausted(site, texts[:10])
    assert sorted(letter["delivery"] for letter in site.json("dead-letters")) == ids
    assert dead_letters(site) == 10
    assert site.cli("dead-letters", "--clear").stdout.endswith("Cleared 10.\n")
    wait_until(lambda: dead_letters(site) == 0)
    assert site.delivery(ids[0]).status == "failed"


def test_a_listing_of_dead_letters_waits_for_those_that_a_sweep_has_in_hand(servers):
    ids = exhausted(servers, ["a", "b", "c"])
    box, listed, listings = servers.service.dead_letters(), [], []

    def note(letters):
        listed.extend(letter.delivery_id for letter in letters)
        return ()

    def while_in_hand(letters):
        with pytest.raises(Contended, match="another process is reading"):
            box.sift(note, wait_seconds=0)
        listings.append(thread.submit(box.sift, note, wait_seconds=30))
        last_times.set_now(last_times.STALE_DEAD_LETTERS)
        assert servers.sweep()["dead_letters"] == 0
        return [letter for letter in letters if letter.delivery_id == ids[0]]

    with ThreadPoolExecutor(1) as thread:
        assert box.sift(while_in_hand, wait_seconds=30) == 1
    assert listings[0].result() == 0
    assert sorted(listed) == ids[1:]
    assert dead_letters(servers) == 2


def test_dead_letters_that_are_removed_together_do_not_come_back(servers):
    with topology.declared(servers.broker_url) as channel:
        for number in range(300):
            letter = messages.wave("chat", [(f"dlv_{number}", "tkt_1")]).encode()
            channel.basic_publish("", topology.dead_letter_queue("chat"), letter)
        wait_until(lambda: dead_letters(servers) == 300)

    def every_other(letters):
        return list(letters)[::2]

    assert servers.service.dead_letters().sift(every_other, wait_seconds=0) == 150
    assert servers.cli("dead-letters", "--clear").stdout.endswith("Cleared 150.\n")
    assert servers.json("dead-letters") == []


def test_a_retry_that_comes_before_the_dead_letter_leaves_none(embedded):
    id = embedded.queue()
    embedded.sql("UPDATE deliveries SET attempts = 7")
    crashes.settle(embedded, crashes.claim(embedded, id), Kind.RETRY, "request_timeout")
    assert embedded.delivery(id).reason == "attempts_exhausted"
    retry = actions.retry(embedded.service, id, "an operator").delivery
    assert embedded.sql("SELECT delivery_id FROM work") == [(retry.id,)]


def test_a_purged_delivery_takes_its_dead_letter_along(site):
    exhausted(site, ["hello"])
    site.configure(delivery={"retention_days": 30})
    site.clock.advance(90 * DAY)
    done = site.sweep()
    assert (done["retention"], done["dead_letters"]) == (1, 1)
