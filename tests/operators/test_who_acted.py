"""Each action's event keeps who took it."""

from handbell import actions
from handbell.explaining.deliveries import delivery_in_full
from handbell.explaining.reasons import Reader
from notices.outcome import Kind
from notices.status import Status
from storage.reads import history

from ..recovery import crashes


def operators(id):
    return [(event.kind, event.operator) for event in history.events(id) if event.operator]


def test_a_resolution_does_not_overwrite_who_retried(store):
    retry = actions.retry(store.service, crashes.failed(store), "key_first").delivery
    crashes.settle(store, crashes.claim(store, retry.id), Kind.UNKNOWN, "timeout")
    actions.resolve(retry.id, Status.FAILED, "key_second")
    assert operators(retry.id) == [("queued", "key_first"), ("failed", "key_second")]
    for_a_tenant = delivery_in_full(store.service, history.entry(retry.id), Reader.TENANT)
    assert {event["operator"] for event in for_a_tenant["events"]} == {None}


def test_a_withdrawal_names_its_operator_once_also_where_it_came_too_late(store):
    queued, in_doubt = store.queue(), crashes.ambiguous(store)
    for operator in ("key_first", "key_second"):
        for id in (queued, in_doubt):
            actions.withdraw(history.entry(id).request.id, operator=operator)
    assert operators(queued) == [("cancelled", "key_first")]
    assert operators(in_doubt) == [("withdrawn", "key_first")]
