"""What Handbell's own record says of a message, to explain a violation."""

from storage.engine import database
from storage.reads import history

from .traffic import message_for

_OF_REQUEST = """
    SELECT deliveries.id, notices.name FROM requests
    JOIN notices ON notices.request_id = requests.id
    JOIN deliveries ON deliveries.notice_id = notices.id
    WHERE requests.tenant = ? AND COALESCE(requests.batch, requests.key) = ? AND channel = ?
"""


def story(message, delivery):
    heading = f"{message.text} to {message.destination}"
    if not delivery:
        return f"{heading}: no delivery"
    now = database.now()
    steps = ", ".join(
        f"{event.kind} at {event.at - now:+.0f} s ({event.detail or '-'})"
        for event in history.events(delivery.id)
    )
    revisit = f"at {delivery.revisit_at - now:+.0f} s" if delivery.revisit_at else "never"
    return (
        f"{heading}: {delivery.id} {steps}; due at {delivery.due_at - now:+.0f} s, "
        f"waits for {delivery.waits_for}, revisited {delivery.revisits} times and next {revisit}"
    )


def story_now(message, channel, tenant):
    """For use during a run, when reading every delivery would take too long."""
    ids = [
        id
        for id, name in database.rows(_OF_REQUEST, tenant, message.text, channel)
        if message_for(channel, tenant, name, message.text) == message
    ]
    return story(message, next((one.delivery for one in history.peek(ids)), None))
