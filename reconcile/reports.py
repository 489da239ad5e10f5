"""Records a provider's report, whether it came by callback, from an operator or from a poll."""

from channels.hook import COMPLAINT
from notices import late_word, lifecycle
from notices.delivery import Delivery, Event
from notices.errors import NotFound
from notices.late_word import RETRY_NOT_NEEDED
from notices.outcome import Outcome, Report
from notices.settings import DeliverySettings
from notices.status import FINAL, OPEN, Status
from reconcile import suppressing
from storage import claims, last_times
from storage.change import Change, changing_deliveries
from storage.reads import history


def record(
    delivery_id: str, report: Report, settings: DeliverySettings, attempt: str | None = None
) -> bool:
    """Returns whether it moved the status. `attempt` is the one that the report itself names."""
    with changing_deliveries([delivery_id]) as change:
        was = change.deliveries.get(delivery_id)
        if was is None:
            raise NotFound("no delivery has that id")
        if history.has_report(delivery_id, report.identity):
            return False
        if grounds := suppressing.in_report(change, was, attempt, report):
            suppressing.store([grounds])
        delivery = lifecycle.reported(was, report, change.now, settings)
        event = Event(report.kind, change.now, report.code, report.identity, attempt)
        if report.kind == COMPLAINT:
            change.tally.add("complaints", was.channel)
        if report.kind == delivery.status:
            change.save_with(delivery, event)
        else:
            change.save_with(was, event)
            change.save(delivery)
        if was.status in FINAL and report.status and not _is_overtaken(was, report, attempt):
            _take_late_word(change, was, report, settings)
        if was.reason == RETRY_NOT_NEEDED and report.status:
            _pass_back(change, was, report)
    if grounds:
        claims.wait_for_those_under_way()
    if report.blames_sender:
        last_times.set_now(f"{last_times.SENDER_FAULT}{was.channel}:{report.code}")
    return delivery.status is not was.status


def take_late_acceptance(
    change: Change, ended: Delivery, accepted: Outcome, settings: DeliverySettings
) -> None:
    status = Status.SENT if accepted.receipt_follows else Status.DELIVERED
    report = Report(identity="", kind=accepted.kind, status=status, reference=accepted.reference)
    if not _is_overtaken(ended, report, ended.attempt_id):
        _take_late_word(change, ended, report, settings)


def _is_overtaken(ended: Delivery, report: Report, attempt: str | None) -> bool:
    """That an attempt was sent is no news once it has been reported to have failed."""
    if attempt is None or report.status is not Status.SENT:
        return False
    return any(
        event.identity and event.attempt == attempt and event.kind == Status.FAILED
        for event in history.events(ended.id)
    )


def _take_late_word(
    change: Change, ended: Delivery, report: Report, settings: DeliverySettings
) -> None:
    """For a delivery that was final before this word came. `ended` is as it stood then."""
    heard = late_word.heard(ended, report)
    if heard.reason == ended.reason:
        return
    change.save(heard)
    if retry := _latest_retry(change, heard):
        _pass_on(change, heard, retry, report, settings)


def _latest_retry(change: Change, delivery: Delivery) -> Delivery | None:
    retries = {one.retry_of: one for one in change.deliveries.values()}
    latest = retries.get(delivery.id)
    while latest and latest.id in retries:
        latest = retries[latest.id]
    return latest


def _pass_on(
    change: Change, heard: Delivery, retry: Delivery, report: Report, settings: DeliverySettings
) -> None:
    """A retry that is still open goes no further, and follows the message that did go.

    Were it cancelled, nothing could be retried if that message then failed.
    """
    is_following = retry.reason == RETRY_NOT_NEEDED and retry.reference in (None, heard.reference)
    if not is_following and not (retry.status in OPEN and late_word.went_out(heard)):
        return
    # An attempt that is under way may yet bring a reference of its own.
    reference = heard.reference if retry.status is Status.QUEUED else None
    moved = lifecycle.following(retry, report._replace(reference=reference), change.now, settings)
    change.save(moved, f"The provider's late word on {heard.id}.")


def _pass_back(change: Change, retry: Delivery, report: Report) -> None:
    """A stopped retry is polled for the message that it follows, and so may hear of it first."""
    message = (retry.channel, retry.reference)
    for earlier in list(change.deliveries.values()):
        if late_word.went_out(earlier) and (earlier.channel, earlier.reference) == message:
            change.save(late_word.heard(earlier, report))
