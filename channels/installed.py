"""The adapters that the config installs."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from channels.adapter import Adapter
from channels.catalog import DECLARATIONS
from channels.config import Settings
from channels.declaration import Surroundings
from channels.hook import PasswordHook
from notices.channel import TRAITS, Channel, connection_name
from notices.delivery import Delivery
from notices.flow import Pace
from notices.integrations import Integrations
from notices.request import Recipient
from notices.routing import NO_CREDENTIALS, NOT_AVAILABLE, Route, Skip
from notices.settings import DeliverySettings, PluginSettings

_NO_CREDENTIALS = Skip(NO_CREDENTIALS, "The tenant has not connected Slack.")


class Adapters:
    """The platform's connections and those of some tenants, as they stood a moment ago."""

    def __init__(self, installed: Collection[Channel], by_connection: dict[str, Adapter]) -> None:
        self._installed = installed
        self.by_connection = by_connection

    def get(self, channel: Channel, tenant: str) -> Adapter | Skip:
        if channel not in self._installed:
            return Skip(NOT_AVAILABLE, TRAITS[channel].not_available)
        return self.by_connection.get(connection_name(channel, tenant), _NO_CREDENTIALS)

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
        self._tables = settings.channels.given()
        self._integrations = integrations
        surroundings = Surroundings(environment, settings.http.public_url)
        self.native = {
            channel: _adapter(channel, table, surroundings)
            for channel, table in self._tables.items()
            if not TRAITS[channel].is_tenants_own
        }
        self._timing = {
            channel: _timing(settings.delivery, channel, self._tables.get(channel))
            for channel in Channel
        }
        # Workers whose digests for a channel are equal route it alike.
        self.setups: dict[str, str] = {
            channel: hashlib.sha256(repr(table).encode()).hexdigest()[:16]
            for channel, table in self._tables.items()
        }

    def for_tenants(self, tenants: Collection[str]) -> Adapters:
        """Reads tenants' connections afresh, so that a new token needs no restart."""
        adapters: dict[str, Adapter] = {name.value: one for name, one in self.native.items()}
        for channel in self._tables.keys() - self.native.keys():
            connect, table = DECLARATIONS[channel].connect_tenant, self._tables[channel]
            if connect and self._integrations:
                for tenant, workspace in self._integrations.slack_workspaces(tenants).items():
                    adapters[connection_name(channel, tenant)] = connect(table, workspace)
        return Adapters(self._tables, adapters)

    def for_deliveries(self, deliveries: Iterable[Delivery]) -> Adapters:
        return self.for_tenants({d.tenant for d in deliveries if TRAITS[d.channel].is_tenants_own})

    def timing(self, channel: Channel) -> DeliverySettings:
        """With the channel's own call timeout, if it has one, and a lease that follows it."""
        return self._timing[channel]

    def pace(self, channel: Channel) -> Pace:
        source = self.native.get(channel) or self._tables.get(channel)
        return source.pace if source else Pace()

    def daily_segments(self, channel: Channel) -> int | None:
        """How many each tenant may use."""
        return getattr(self._tables.get(channel), "daily_segments_per_tenant", None)


def _timing(shared: DeliverySettings, channel: Channel, table: Any) -> DeliverySettings:
    timeout_of = DECLARATIONS[channel].call_timeout
    if not timeout_of or table is None or isinstance(table, PluginSettings):
        return shared
    timeout, margin = timeout_of(table), shared.lease_seconds - shared.call_timeout_seconds
    own = {"call_timeout_seconds": timeout, "lease_seconds": timeout + margin}
    return shared.model_copy(update=own)


def _adapter(channel: Channel, table: Any, surroundings: Surroundings) -> Adapter:
    connect = DECLARATIONS[channel].connect
    if connect and not isinstance(table, PluginSettings):
        return connect(table, surroundings)

    from channels import plugins

    hooks = DECLARATIONS[channel].hooks
    our_keys = [hook.setting for hook in hooks if isinstance(hook, PasswordHook)]
    return plugins.load(f"channels.{channel}", table, surroundings.environment, our_keys)
