"""Plain words for a reason, which hold for every delivery that has it."""

from enum import Enum, auto

from channels.catalog import DECLARATIONS
from notices.channel import TRAITS, Channel
from notices.decision import MUTED
from notices.delivery import DIGESTED, EXHAUSTED, OVER_LIMIT, READ, RESOLVED, RESTORED, WORDS_WIPED
from notices.late_word import RETRY_NOT_NEEDED
from notices.meaning import Fault, Meaning, of_setup, passing
from notices.routing import NO_ADDRESS, NO_CREDENTIALS, NOT_AVAILABLE, Skip
from notices.status import NoticeStatus, Status


class Reader(Enum):
    SHELL = auto()  # An operator at the command line.
    OPERATOR = auto()  # On the pages, or over HTTP.
    TENANT = auto()

    def pick(self, shell: str, operator: str, tenant: str) -> str:
        return {Reader.SHELL: shell, Reader.OPERATOR: operator, Reader.TENANT: tenant}[self]


_FAILURES = {
    RESTORED: passing(
        "The database was restored from a backup, and it may have been sent since.",
        "Find out whether it was before sending it again.",
    ),
    WORDS_WIPED: passing("It was in doubt, and then proved not to have been sent.", ""),
    RESOLVED: passing("It was in doubt, and an operator resolved it as failed.", ""),
    EXHAUSTED: passing("All its attempts failed.", "Its events have each one's cause."),
}
_NOT_SENT = {
    NOT_AVAILABLE: "This service is not set up to send on this channel.",
    NO_ADDRESS: "The recipient has no address for this channel.",
    "bad_address": "The address is not valid.",
    "premium_rate": "The number is premium-rate, and is never texted.",
    "country_not_allowed": "Texts to the number's country are not allowed.",
    "no_mapping": "The room is not mapped to a conversation.",
    NO_CREDENTIALS: "The tenant has not connected its own account.",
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


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def in_plain_words(
    channel: Channel, status: Status, reason: str, reader: Reader | None = None
) -> str:
    """For a delivery that has ended without going. Given a reader, it adds what they can do."""
    if status is Status.FAILED:
        meaning = of_failure(channel, reason)
        return sentences(meaning.cause, reader and remedy(meaning, channel, reader))
    if reason == NOT_AVAILABLE and reader in (Reader.SHELL, Reader.OPERATOR):
        return TRAITS[channel].not_available
    return _NOT_SENT.get(reason, f"It was {status}: {reason}.")


def of_failure(channel: Channel, reason: str) -> Meaning:
    listed = DECLARATIONS[channel].failures.get(reason) or _FAILURES.get(reason)
    return listed or of_setup(
        f"The provider did not deliver it: {reason}.", "Look that code up with the provider."
    )


def remedy(meaning: Meaning, channel: Channel, reader: Reader) -> str:
    is_operators_job = meaning.fault is Fault.SETUP and not TRAITS[channel].is_tenants_own
    return reader.pick(
        shell=sentences(meaning.remedy, meaning.in_shell),
        operator=meaning.remedy,
        tenant="Ask an operator to look into it." if is_operators_job else meaning.remedy,
    )


def skip_in_words(skip: Skip, reader: Reader) -> str:
    """Its own explanation is written for whoever has the config."""
    if skip.reason == NO_CREDENTIALS:
        how = "`handbell connect slack` does that." if reader is Reader.SHELL else None
        return sentences("The tenant has not connected Slack.", how)
    is_of_config = skip.reason == NOT_AVAILABLE or "[channels." in skip.explanation
    if reader is Reader.TENANT and is_of_config:
        return _NOT_SENT.get(skip.reason, f"It was skipped: {skip.reason}.")
    return skip.explanation
