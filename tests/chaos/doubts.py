"""Holds each doubt about a mail against what the relay received in that very attempt.

Doubt is right once the closing dot was written. A worker stores that it is about to write the dot,
so one that is struck between the two must leave doubt too. The relay then has all but the dot.
"""

from storage.reads import history


class Doubts:
    """Of these deliveries of mail. Each list holds deliveries."""

    def __init__(self, relay, deliveries):
        with_dot = {_attempt_of(mail) for mail in relay.ended}
        all_but_the_dot = {_attempt_of(mail) for mail in relay.broken_off if _is_whole(mail)}
        events = history.events_of([one.id for one in deliveries])

        def is_grounded(attempt, reason):
            return attempt in with_dot or (attempt in all_but_the_dot and reason == "lease_expired")

        # A doubt that was later lifted counts too: meanwhile an operator might have acted on it.
        self.groundless = [
            one
            for one in deliveries
            if not all(is_grounded(*doubt) for doubt in _doubts_in(events[one.id]))
        ]
        left = [one for one in deliveries if one.status == "ambiguous"]
        self.after_the_dot = [one for one in left if one.attempt_id in with_dot]
        self.just_before_the_dot = [one for one in left if one.attempt_id in all_but_the_dot]


def _doubts_in(events):
    """The attempt and the first reason of each."""
    doubts = [event for event in events if event.kind == "ambiguous"]
    return {event.attempt: event.detail for event in reversed(doubts)}.items()


def _attempt_of(mail):
    return mail.options["ENVID"]


def _is_whole(mail):
    boundary = mail.parsed().get_boundary()
    return boundary and mail.content.endswith(f"--{boundary}--\r\n".encode())
