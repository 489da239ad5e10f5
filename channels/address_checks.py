"""How the addresses in a person's record are read and shown, whether or not a channel is set up."""

from collections.abc import Callable
from typing import Any, NamedTuple

from channels.catalog import ChannelTables
from channels.mail import addresses as mail
from channels.slack import members as slack
from channels.text import stored_numbers as text
from notices.channel import TRAITS, Channel


class _Rules(NamedTuple):
    # Takes the channel's table, or None. Its ValueError has a cause, and never the address.
    read: Callable[[str, Any], str]
    mask: Callable[[str], str]


_RULES = {
    Channel.EMAIL: _Rules(lambda given, _: mail.parse_bare_address(given), mail.masked),
    Channel.TEXT: _Rules(text.parse_number, text.masked),
    Channel.SLACK: _Rules(lambda given, _: slack.parse_member_id(given), slack.masked),
}
# By the field of a person that holds the address.
CHANNEL_OF = {traits.address: channel for channel, traits in TRAITS.items() if traits.address}


class AddressChecks:
    def __init__(self, tables: ChannelTables) -> None:
        self._tables = tables.given()

    def read(self, channel: Channel, given: str) -> str:
        """In its one spelling. Raises ValueError with a cause."""
        return _RULES[channel].read(given, self._tables.get(channel))


def masked(channel: Channel, address: str) -> str:
    """Enough to recognise it by, and too little to use."""
    return _RULES[channel].mask(address)
