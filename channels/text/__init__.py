"""SMS, through Twilio."""

from channels.adapter import Adapter
from channels.declaration import Declaration, Surroundings
from channels.text import codes, segments
from channels.text.hook import HOOK
from channels.text.settings import TwilioSettings
from notices.channel import Channel
from notices.rendering import Draft, marked_if_cut, one_text
from notices.words import Words

MAX_UNITS = 1600


def _render(draft: Draft, channel: Channel) -> Words:
    title, body = draft.title_and_body(channel)
    lead, text = marked_if_cut(title.plain, title), marked_if_cut(body.plain, body)
    return one_text(lead, text, title.is_cut or body.is_cut, MAX_UNITS)


def _connect(table: TwilioSettings, surroundings: Surroundings) -> Adapter:
    from channels.text.twilio import TwilioAdapter  # Slow to import.

    return TwilioAdapter(table, table.auth_token(surroundings.environment), surroundings.public_url)


DECLARATION = Declaration(
    render=_render,
    remark=segments.remark,
    details=segments.details,
    connect=_connect,
    hook=HOOK,
    failures=codes.FAILURES,
    doubts=codes.DOUBTS,
)
