"""Plain words for a reason, which hold for every delivery that has it."""

from channels.catalog import DECLARATIONS
from notices.backoff import MAX_ATTEMPTS
from notices.channel import TRAITS, Channel
from notices.decision import MUTED
from notices.delivery import DIGESTED, EXHAUSTED, OVER_LIMIT, READ, RESOLVED, RESTORED, WORDS_WIPED
from notices.late_word import RETRY_NOT_NEEDED
from notices.routing import NO_ADDRESS, NOT_AVAILABLE
from notices.status import NoticeStatus, Status

_FAILURES = {
    RESTORED: "The database was restored from a backup, and it may have been sent since. "
    "Retry it if you know that it was not.",
    WORDS_WIPED: "It was in doubt, and then proved not to have been sent. Its type is sensitive, "
    "so its words were gone by then. Make a new request.",
    RESOLVED: "It was in doubt, and an operator resolved it as failed.",
    EXHAUSTED: f"All {MAX_ATTEMPTS} attempts failed. Put the cause right, then retry it.",
}
_NOT_SENT = {
    NO_ADDRESS: "The recipient has no address for this channel.",
    "bad_address": "The address is not valid.",
    "premium_rate": "The number is premium-rate, and is never texted.",
    "country_not_allowed": "The config does not allow texts to the number's country.",
    "no_mapping": "The room is not mapped to a conversation.",
    "no_credentials": "The tenant has not connected its own account.",
    "adapter_error": "The adapter failed on the recipient.",
    MUTED: "This channel is muted for the person.",
    "unsubscribed": "The person has unsubscribed.",
    "opted_out": "The number has opted out of texts.",
    "suppressed": "An earlier mail to the address bounced, or was reported as spam.",
    OVER_LIMIT: "It would have taken the tenant past its daily limit of segments.",
    DIGESTED: "It was gathered into a digest, which goes in its place.",
    READ: "The notice was read in time, so this fallback was not needed.",
    RETRY_NOT_NEEDED: "This retry was stopped, as an earlier delivery proved to have gone.",
    NoticeStatus.WITHDRAWN: "It was withdrawn before it was sent.",
    NoticeStatus.SUPERSEDED: "A newer notice on the same topic replaced it.",
    Status.EXPIRED: "Its request expired before it was sent.",
}


def in_plain_words(channel: Channel, status: Status, reason: str) -> str:
    """For a delivery that has ended without going."""
    if status is Status.FAILED:
        cause = DECLARATIONS[channel].failures.get(reason) or _FAILURES.get(reason)
        return cause or f"The provider did not deliver it: {reason}."
    if reason == NOT_AVAILABLE:
        return TRAITS[channel].not_available
    return _NOT_SENT.get(reason, f"It was {status}: {reason}.")
