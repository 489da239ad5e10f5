"""An attempt's result may come late, or twice. An acceptance always counts; the rest may not."""

import pytest

from handbell import actions
from notices.outcome import Kind
from notices.status import Status
from storage import counters

from .crashes import claim, settle

TS = "1700000000.000100"


def overtaken(site, status):
    """An attempt whose worker has gone quiet, while its delivery moved on to this status."""
    late = claim(site, site.queue())
    if status == "ambiguous":
        site.slack.not_member.add("C0OPS")
    site.sweep()
    site.slack.not_member.clear()
    if status == "sending":
        claim(site, late.id, lease_ends_in=600)
    assert site.delivery(late.id).status == status
    return late


@pytest.mark.parametrize("status", ["ambiguous", "queued", "sending"])
def test_a_late_acceptance_settles_a_delivery_that_is_still_open(store, status):
    delivery = settle(store, overtaken(store, status), Kind.ACCEPTED, reference=TS)
    assert (delivery.status, delivery.reference) == ("delivered", TS)
    assert store.notice_status(delivery.id) == "delivered"
    assert not store.sql("SELECT 1 FROM work")


def test_a_late_acceptance_of_a_final_delivery_is_only_noted(store):
    late = overtaken(store, "ambiguous")
    actions.resolve(late.id, Status.FAILED, "an operator")
    assert settle(store, late, Kind.ACCEPTED, reference=TS).status == "failed"
    assert store.events(late.id)[-2:] == ["failed", "accepted"]


def test_an_old_attempts_failure_does_not_touch_the_current_one(store):
    for kind in (Kind.RETRY, Kind.REFUSED, Kind.UNKNOWN, Kind.UNSTARTED):
        late = overtaken(store, "sending")
        delivery = settle(store, late, kind, "some_code")
        assert (delivery.status, delivery.attempts, delivery.reason) == ("sending", 2, None)


def test_the_late_result_of_the_attempt_in_doubt_settles_it(store):
    outcomes = {Kind.REFUSED: "failed", Kind.UNKNOWN: "ambiguous", Kind.RETRY: "queued"}
    for kind, status in outcomes.items():
        assert settle(store, overtaken(store, "ambiguous"), kind, "some_code").status == status


def test_a_result_that_comes_twice_counts_once(store):
    for kind in (Kind.ACCEPTED, Kind.RETRY, Kind.UNKNOWN, Kind.BLOCKED):
        claimed = claim(store, store.queue(), lease_ends_in=600)
        assert settle(store, claimed, kind, "code", TS) == settle(store, claimed, kind, "code", TS)
        assert counters.totals()["attempts", "hq", kind] == 1
