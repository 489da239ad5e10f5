"""Plans requests from the config alone: no database, secret or provider."""

import os
import time
from collections.abc import Mapping
from typing import cast

from actors.service import load_settings
from channels import catalog
from channels.installed import InstalledChannels
from handbell import preview, tenant_names
from handbell.answers import Json
from notices.audience import audience_of
from notices.channel import TRAITS, Channel
from notices.decision import Wishes
from notices.plan import Plan, plan
from notices.request import Recipient, Request, key_conflict
from notices.routing import NO_ADDRESS, Resolution, Route, Skip

UNKNOWN = "unknown"  # In place of a resolution that only the database could give.
_IN_THE_DATABASE = "in_the_database"
_TENANTS_CONNECTION = Skip(
    _IN_THE_DATABASE, "It depends on the tenant's own connection, which is in the database."
)
_STORED_ADDRESS = Skip(
    _IN_THE_DATABASE, "The request gives no address, and a stored one would be in the database."
)


class OfflineIntake:
    """Refuses what an empty installation would refuse, and stores nothing."""

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self.settings = load_settings(environment)
        self._adapters = InstalledChannels(self.settings, environment, None).for_tenants(())
        self._tenants_own = {
            channel for channel in self.settings.channels.given() if TRAITS[channel].is_tenants_own
        }
        self._content_by_key: dict[int, int] = {}  # As hashes, since a file may hold millions.

    def plan(self, request: Request) -> Plan:
        if request.tenant != request.tenant.strip():
            raise tenant_names.space_around(request.tenant)
        audience = audience_of(request, self.settings.types, {}, self._reach)
        planned = plan(audience, Wishes(self.settings.people), time.time(), catalog.render)
        if request.key:
            key = hash((request.tenant, request.key))
            content = hash(request.fingerprint(planned.terms.is_sensitive))
            if self._content_by_key.setdefault(key, content) != content:
                raise key_conflict()
        return planned

    def _reach(self, channel: Channel, tenant: str, recipient: Recipient) -> Route | Skip:
        if channel in self._tenants_own:
            return _TENANTS_CONNECTION
        route = self._adapters.reach(channel, tenant, recipient)
        return _STORED_ADDRESS if isinstance(route, Skip) and route.reason == NO_ADDRESS else route


def verdict(resolution: Resolution) -> str:
    return UNKNOWN if resolution.reason == _IN_THE_DATABASE else resolution.resolution


def view(plan: Plan) -> Json:
    shown = cast(Json, preview.view(plan))
    for notice, planned in zip(shown["notices"], plan.notices, strict=True):
        for channel, resolution in planned.resolutions.items():
            notice["channels"][channel]["resolution"] = verdict(resolution)
    return shown
