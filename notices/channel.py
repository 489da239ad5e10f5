"""The six channels, and the queue that each travels on."""

from enum import StrEnum


class Channel(StrEnum):
    CONSOLE = "console"
    EMAIL = "email"
    TEXT = "text"
    SLACK = "slack"
    TEAMS = "teams"
    HQ = "hq"


ROOM_CHANNELS = frozenset({Channel.HQ, Channel.SLACK, Channel.TEAMS})
PERSON_CHANNELS = frozenset(Channel) - {Channel.HQ}
# These use each tenant's own credentials. The others use the platform's.
TENANTS_OWN = frozenset({Channel.SLACK, Channel.TEAMS})

QUEUES = ("chat", "text")
QUEUE_OF = {Channel.HQ: "chat", Channel.SLACK: "chat", Channel.TEAMS: "chat", Channel.TEXT: "text"}

NOT_AVAILABLE = {
    Channel.EMAIL: "E-mail waits for the e-mail milestone: this release has no adapter for it.",
    Channel.TEAMS: "Teams waits for the Teams milestone, which is paused.",
    Channel.TEXT: "Add [channels.text] to the config to send SMS (the text milestone).",
    Channel.SLACK: "Add [channels.slack] to the config for tenants' Slack (the Slack milestone).",
    Channel.HQ: "Add [channels.hq] to the config to post to your Slack (the Slack milestone).",
}


def connection_name(channel: Channel, tenant: str) -> str:
    return f"{channel}/{tenant}" if channel in TENANTS_OWN else channel.value
