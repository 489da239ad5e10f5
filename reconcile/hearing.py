"""Acts on what a hook heard from a caller that may only be passing it on."""

from channels.hook import Heard
from notices.channel import Channel
from notices.delivery import RESTORED
from notices.errors import NotFound
from notices.ids import delivery_of
from notices.late_word import first_reason
from notices.settings import DeliverySettings
from reconcile import reports
from storage import counters, hook_confirmations, restores
from storage.reads import history


def take(channel: Channel, heard: Heard, settings: DeliverySettings) -> None:
    if heard.confirmation_url:
        hook_confirmations.ask(channel, heard.confirmation_url)
        return
    if heard.is_confirmed:
        hook_confirmations.clear(channel)
    if not _recorded(channel, heard, settings):
        counters.count("unmatched_reports", channel)


def _recorded(channel: Channel, heard: Heard, settings: DeliverySettings) -> bool:
    if not heard.attempt or not heard.report or not _was_made(heard.attempt, channel):
        return False
    try:
        reports.record(delivery_of(heard.attempt), heard.report, settings, heard.attempt)
    except NotFound:  # It has just been purged.
        return False
    return True


def _was_made(attempt: str, channel: Channel) -> bool:
    """A delivery's id is no secret, but only those who handled the message know its attempt's."""
    entry = history.entry(delivery_of(attempt))
    if entry is None or entry.delivery.channel is not channel:
        return False
    delivery = entry.delivery
    # A backup knows nothing of the attempts that were made after it was taken.
    is_from_a_backup = first_reason(delivery) == RESTORED or restores.kept_back_among([delivery.id])
    if delivery.attempt_id == attempt or is_from_a_backup:
        return True
    return any(event.attempt == attempt for event in history.events(delivery.id))
