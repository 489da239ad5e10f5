"""The six channels, with what the pipeline and storage must know of each.

Nothing else outside `channels/` tells one from another by its name.
"""

from enum import StrEnum
from typing import NamedTuple


class Channel(StrEnum):
    CONSOLE = "console"
    EMAIL = "email"
    TEXT = "text"
    SLACK = "slack"
    TEAMS = "teams"
    HQ = "hq"


class Traits(NamedTuple):
    reaches: tuple[str, ...]  # Kinds of recipient.
    queue: str | None = None
    address: str | None = None  # The field of a recipient that it needs for a person.
    is_inbox: bool = False  # Storing it delivers it.
    is_tenants_own: bool = False  # It uses each tenant's credentials, and not the platform's.
    has_receipts: bool = False  # A message that the provider has is only `sent` until one comes.
    is_polled: bool = False  # Its provider is asked for the receipts that do not come.
    has_parts: bool = False  # Its words are stored whole, and attachments go with them.
    can_disturb: bool = False  # A message to a person waits out their quiet hours.
    is_watched: bool = False  # Each failure fires an alert.
    not_available: str = ""  # Why it is skipped while it has no adapter.


TRAITS = {
    Channel.CONSOLE: Traits(reaches=("person",), is_inbox=True),
    Channel.EMAIL: Traits(
        reaches=("person",),
        queue="mail",
        address="email",
        has_receipts=True,
        has_parts=True,
        not_available="Add [channels.email] to the config to send e-mail (the e-mail milestone).",
    ),
    Channel.TEXT: Traits(
        reaches=("person",),
        queue="text",
        address="phone",
        has_receipts=True,
        is_polled=True,
        can_disturb=True,
        not_available="Add [channels.text] to the config to send SMS (the text milestone).",
    ),
    Channel.SLACK: Traits(
        reaches=("person", "room"),
        queue="chat",
        address="slack_user",
        can_disturb=True,
        is_tenants_own=True,
        not_available="Add [channels.slack] to the config for tenants' Slack "
        "(the Slack milestone).",
    ),
    Channel.TEAMS: Traits(
        reaches=("person", "room"),
        queue="chat",
        is_tenants_own=True,
        not_available="Teams waits for the Teams milestone, which is paused.",
    ),
    Channel.HQ: Traits(
        reaches=("room",),
        queue="chat",
        is_watched=True,
        not_available="Add [channels.hq] to the config to post to your Slack "
        "(the Slack milestone).",
    ),
}

BROKER_QUEUES = ("chat", "text")
# Each worker takes the work of any other queue from the database itself.
QUEUES = (*BROKER_QUEUES, "mail")
QUEUE_OF = {channel: traits.queue for channel, traits in TRAITS.items() if traits.queue}
UNBROKERED = [channel for channel, queue in QUEUE_OF.items() if queue not in BROKER_QUEUES]
[INBOX] = [channel for channel, traits in TRAITS.items() if traits.is_inbox]


def connection_name(channel: Channel, tenant: str) -> str:
    return f"{channel}/{tenant}" if TRAITS[channel].is_tenants_own else channel.value


def owner_of(connection: str) -> tuple[Channel, str | None]:
    """A connection's channel, and its tenant if it is a tenant's own."""
    channel, _, tenant = connection.partition("/")
    return Channel(channel), tenant or None
