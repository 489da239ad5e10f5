"""Why a mail that the relay took was not delivered.

A reason is the standard status code (RFC 3463) where there is one, as it is when the relay
refuses at once. `codes.py` has the words for those that both can give.
"""

import re

from channels.mail import mailboxes
from notices.meaning import of_message, of_recipient, of_setup, passing

UNKNOWN_RECIPIENT = "5.1.1"
BAD_ADDRESS = "5.1.3"
MAILBOX_FULL = "5.2.2"
TOO_LARGE = "5.3.4"
CONTENT_REFUSED = "content_refused"
BLOCKED = "blocked_by_recipient"
DMARC_FAILED = "dmarc_failed"
SUPPRESSED_BY_RELAY = "suppressed_by_relay"
DROPPED_BY_RELAY = "dropped_by_relay"
RELAY_GAVE_UP = "relay_gave_up"
BOUNCED = "bounced"

_BAD_SENDER = ("5.1.7", "5.1.8")
_UNPROVEN_SENDER = (DMARC_FAILED, *(f"5.7.{detail}" for detail in (*range(20, 28), 509, 515)))
SENDERS_FAULTS = {*_BAD_SENDER, *_UNPROVEN_SENDER}

FAILURES = {
    **dict.fromkeys(
        _BAD_SENDER,
        of_setup("The sender's address was refused.", "Check from in [channels.email]."),
    ),
    **dict.fromkeys(
        _UNPROVEN_SENDER,
        of_setup(
            "The recipient's server could not verify the sender.",
            "Check the SPF, DKIM and DMARC records of the sender's domain, and the relay's "
            "reverse DNS.",
        ),
    ),
    **dict.fromkeys(
        (RELAY_GAVE_UP, "5.4.7"), passing("The relay kept trying to deliver it, and gave up.")
    ),
    CONTENT_REFUSED: of_message("The mail was refused for its content or for an attachment."),
    BLOCKED: of_recipient("The recipient's server refused it by its own rules, perhaps as spam."),
    SUPPRESSED_BY_RELAY: of_setup(
        "The relay did not send it, as the address is on its suppression list.",
        "If the address is good, take it off that list.",
    ),
    DROPPED_BY_RELAY: of_setup(
        "The relay took it and then did not send it.",
        "Its own log says why: often the address is on its suppression list, or the sender is "
        "not verified.",
    ),
    BOUNCED: of_setup(
        "It bounced, and no standard cause was given.", "The relay's own log says why."
    ),
}

# Not the start or the end of an IP address.
_STATUS = re.compile(r"(?<![\w.])[45]\.[0-7]\.[0-9]{1,3}(?!\.?[0-9])")


def code_for(*statements: str) -> str:
    """From the first status code that says anything: many relays' own is only 5.0.0."""
    for status in (found[0] for found in map(_STATUS.search, statements) if found):
        if status == "4.2.2":
            return MAILBOX_FULL
        if status.startswith("4"):
            return RELAY_GAVE_UP
        if status != "5.0.0":
            return mailboxes.checked(status, " ".join(statements))
    return BOUNCED
