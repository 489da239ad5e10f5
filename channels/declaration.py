"""What a channel's folder says of itself. `catalog.py` lists them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from channels.adapter import Adapter, Mail
from channels.hook import Hook
from channels.proving import Advice
from notices.integrations import Workspace
from notices.meaning import Meaning
from notices.rendering import Render, plain_words
from notices.request import Recipient
from notices.suppression import Cause
from notices.words import Attachment, Words


class Surroundings(NamedTuple):
    """What an adapter may need beside its own table of the config."""

    environment: Mapping[str, str]
    public_url: str | None


@dataclass(frozen=True, kw_only=True)
class Declaration:
    render: Render = plain_words
    as_typed: Callable[[str], str] = str  # Undoes the escaping of stored words, to show them.
    title_in: Callable[[Words], str | None] = lambda _: None  # Where the body holds the title.
    # What a preview tells of the words: in a phrase for a person, and in fields for a program.
    remark: Callable[[Words], str | None] = lambda _: None
    details: Callable[[Words], dict[str, str | int | None]] = lambda _: {}
    # Lays out stored words for one recipient, to send or to show them.
    as_mail: Callable[[Words, Recipient, Sequence[Attachment]], Mail] | None = None
    # Each makes an adapter from the channel's table: for the platform, or for one tenant.
    connect: Callable[[Any, Surroundings], Adapter] | None = None
    connect_tenant: Callable[[Any, Workspace], Adapter] | None = None
    hooks: Sequence[Hook] = ()  # Where its provider reports.
    # The codes of refusals and failures that suppress the address, from whichever adapter.
    # A complaint's code is `COMPLAINT`.
    suppresses: Mapping[str, Cause] = field(default_factory=dict)
    call_timeout: Callable[[Any], float] | None = None  # Where its table has one of its own.
    # Plain words for the reasons that a delivery has failed or waits, and that it is in doubt.
    failures: Mapping[str, Meaning] = field(default_factory=dict)
    doubts: Mapping[str, Meaning] = field(default_factory=dict)
    advice: Advice = field(default_factory=Advice)
