"""Texts that people send to the sender's number. Only STOP and START mean anything."""

import string
from collections.abc import Mapping

from channels.hook import Keyword
from channels.text.twilio_reports import is_sid

# Twilio's own, and whether each stops texts.
_STOPS = {
    **dict.fromkeys(
        ("STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"), True
    ),
    **dict.fromkeys(("START", "UNSTOP", "YES"), False),
}
_CLOSING_MARKS = string.punctuation + "\u2026\u3002\uff01"


def read(form: Mapping[str, str]) -> Keyword | None:
    from channels.text.phones import number_to_text  # Slow to import.

    # With Advanced Opt-Out the account has words of its own, and Twilio says what one meant.
    stops = _STOPS.get(_bare(form.get("OptOutType") or form.get("Body", "")))
    if stops is None:
        return None
    number = number_to_text(form.get("From", ""), region=None, countries=None)
    if not isinstance(number, str):  # Such as a WhatsApp sender, whose STOP is not about SMS.
        return None
    sid = form.get("MessageSid")
    return Keyword(number, stops, sid if is_sid(sid) else None)


def _bare(words: str) -> str:
    return "".join(words.split()).replace("-", "").rstrip(_CLOSING_MARKS).upper()
