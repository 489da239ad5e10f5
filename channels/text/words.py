"""What a request says in an SMS. Nothing that Handbell adds to it makes it UCS-2."""

from channels.text import segments
from notices.channel import Channel
from notices.printout import Rendered
from notices.rendering import Draft, fitted, under_title
from notices.shorten import MARK, Limit
from notices.words import MAX_PAYLOAD_BYTES, Words

_LIMIT = Limit(units=1600, size=MAX_PAYLOAD_BYTES)
_GSM_LIMIT = _LIMIT._replace(mark="...")


def render(draft: Draft, channel: Channel) -> Words:
    message = _message(draft, channel)
    if draft.wording.needs.has_conventions and not _is_gsm(message.plain):
        plainer = _message(draft.within(segments.GSM_ALPHABET), channel)
        if _is_gsm(plainer.plain):
            message = plainer
    return Words(
        title=None,
        body=message.plain,
        segments=segments.count(message.plain),
        shortened=message.is_cut,
    )


def _message(draft: Draft, channel: Channel) -> Rendered:
    whole = under_title(*draft.title_and_body(channel))
    if not _is_gsm(whole.plain):
        message = fitted(whole, _LIMIT)
        # What GSM-7 lacks may all have been cut off.
        if not message.is_cut or not _is_gsm(message.plain.replace(MARK, "")):
            return message
    return fitted(whole, _GSM_LIMIT)


def _is_gsm(text: str) -> bool:
    return segments.ucs2_character(text) is None
