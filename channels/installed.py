"""The adapters that the config installs."""

import hashlib
from collections.abc import Collection, Iterable, Mapping

from channels.adapter import Adapter
from channels.slack import SlackAdapter
from notices.channel import NOT_AVAILABLE, Channel, connection_name
from notices.delivery import Delivery
from notices.flow import Pace
from notices.integrations import Integrations, Workspace
from notices.request import Recipient
from notices.routing import Route, Skip
from notices.secret import Secret
from notices.settings import HqSettings, PluginSettings, Settings, TwilioSettings

_NO_CREDENTIALS = Skip(
    "no_credentials", "The tenant has not connected Slack: `handbell connect slack` does that."
)


class Adapters:
    """The connections of some tenants, as they stood a moment ago."""

    def __init__(self, native: Mapping[Channel, Adapter], slack: dict[str, Adapter] | None) -> None:
        self._native = native
        self._slack = slack

    def get(self, channel: Channel, tenant: str) -> Adapter | Skip:
        if channel is Channel.SLACK and self._slack is not None:
            return self._slack.get(tenant, _NO_CREDENTIALS)
        return self._native.get(channel) or Skip("not_available", NOT_AVAILABLE.get(channel, ""))

    def reach(self, channel: Channel, tenant: str, recipient: Recipient) -> Route | Skip:
        adapter = self.get(channel, tenant)
        if isinstance(adapter, Skip):
            return adapter
        address = adapter.address_of(recipient)
        if isinstance(address, Skip):
            return address
        return Route(address, adapter.pace.lane(connection_name(channel, tenant), address))


class InstalledChannels:
    def __init__(
        self, settings: Settings, environment: Mapping[str, str], integrations: Integrations | None
    ) -> None:
        self._slack = settings.channels.slack
        self._integrations = integrations
        self.native: dict[Channel, Adapter] = {}
        for channel in (Channel.HQ, Channel.TEXT):
            if table := getattr(settings.channels, channel):
                self.native[channel] = _adapter(channel, table, settings, environment)
        # Workers whose digests for a channel are equal route it alike.
        self.setups: dict[str, str] = {
            channel: hashlib.sha256(repr(table).encode()).hexdigest()[:16]
            for channel, table in settings.channels
            if table
        }

    def for_tenants(self, tenants: Collection[str]) -> Adapters:
        """Reads tenants' connections afresh, so that a new token needs no restart."""
        if not self._slack or not self._integrations:
            return Adapters(self.native, None)
        workspaces = self._integrations.slack_workspaces(tenants)
        slack: dict[str, Adapter] = {
            tenant: SlackAdapter(self._slack, workspace, "in the tenant's Slack connection")
            for tenant, workspace in workspaces.items()
        }
        return Adapters(self.native, slack)

    def for_deliveries(self, deliveries: Iterable[Delivery]) -> Adapters:
        return self.for_tenants({d.tenant for d in deliveries if d.channel is Channel.SLACK})

    def pace(self, channel: Channel) -> Pace:
        if channel is Channel.SLACK and self._slack:
            return Pace(self._slack.room_interval_seconds, self._slack.posts_per_minute)
        return self.native[channel].pace if channel in self.native else Pace()


def _adapter(
    channel: Channel,
    table: HqSettings | TwilioSettings | PluginSettings,
    settings: Settings,
    environment: Mapping[str, str],
) -> Adapter:
    if isinstance(table, HqSettings):
        token = Secret("channels.hq.token_env", table.token_env, environment)
        return SlackAdapter(table, Workspace(table.rooms, token.token), "in [channels.hq] rooms")
    if isinstance(table, TwilioSettings):
        from channels.twilio import TwilioAdapter

        token = Secret("channels.text.auth_token_env", table.auth_token_env, environment)
        return TwilioAdapter(table, token, settings.http.public_url)

    from channels import plugins

    return plugins.load(f"channels.{channel}", table, environment)
