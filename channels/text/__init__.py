"""SMS, through Twilio."""

from channels.adapter import Adapter
from channels.declaration import Declaration, Surroundings
from channels.text import codes, segments, words
from channels.text.hook import HOOKS
from channels.text.settings import TwilioSettings


def _connect(table: TwilioSettings, surroundings: Surroundings) -> Adapter:
    from channels.text.twilio import TwilioAdapter  # Slow to import.

    return TwilioAdapter(table, table.auth_token(surroundings.environment), surroundings.public_url)


DECLARATION = Declaration(
    render=words.render,
    remark=segments.remark,
    details=segments.details,
    connect=_connect,
    hooks=HOOKS,
    suppresses=codes.SUPPRESSES,
    failures=codes.FAILURES,
    doubts=codes.DOUBTS,
    advice=codes.ADVICE,
)
