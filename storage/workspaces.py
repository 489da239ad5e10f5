"""The built-in integration: tenants' Slack connections, with their tokens encrypted."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

from notices.channel import Channel, connection_name
from notices.errors import SetupError
from notices.integrations import Workspace
from notices.secret import Secret
from storage.engine import database
from storage.engine.statement import Prepared
from storage.models import SlackWorkspaces
from storage.queue import renewal
from storage.sealing import Keyring

_OF_TENANTS = Prepared(
    "SELECT tenant, sealed_token, rooms FROM slack_workspaces WHERE tenant = ANY(?)"
)
_NEXT_TOKENS = """
    SELECT tenant, sealed_token FROM slack_workspaces WHERE tenant > ? ORDER BY tenant LIMIT 100
"""
_REPLACE_IF_UNCHANGED = """
    UPDATE slack_workspaces SET sealed_token = ? WHERE tenant = ? AND sealed_token = ?
"""


@dataclass
class Rekeying:
    rekeyed: int = 0
    unreadable: list[str] = field(default_factory=list)  # Tenants whose token neither key opens.


class StoredWorkspaces:
    def __init__(self, key: Secret, previous_key: Secret | None = None) -> None:
        self._keyring = Keyring(key, previous_key)

    def slack_workspaces(self, tenants: Collection[str]) -> dict[str, Workspace]:
        found = database.rows(_OF_TENANTS, list(tenants)) if tenants else []
        return {
            tenant: Workspace(json.loads(rooms), partial(self._keyring.unseal, tenant, sealed))
            for tenant, sealed, rooms in found
        }

    def tenants(self) -> list[str]:
        return [row[0] for row in database.rows("SELECT tenant FROM slack_workspaces ORDER BY 1")]

    def put(self, tenant: str, token: str, rooms: Mapping[str, str]) -> None:
        sealed = self._keyring.seal(tenant, token)
        values = {"sealed_token": sealed, "rooms": json.dumps(dict(rooms))}
        with database.transaction():
            query = SlackWorkspaces.insert(tenant=tenant, **values)
            query.on_conflict(conflict_target=[SlackWorkspaces.tenant], update=values).execute()
            self._lift_hold(tenant)

    def remove(self, tenant: str) -> bool:
        with database.transaction():
            removed = SlackWorkspaces.delete().where(SlackWorkspaces.tenant == tenant).execute()
            self._lift_hold(tenant)  # So that the gate meets its deliveries, and skips them.
        return bool(removed)

    def require_key(self) -> None:
        self._keyring.require()

    def rekey(self) -> Rekeying:
        """Seals every token with the current key. Each is changed whole, or not at all."""
        self.require_key()
        result, last_tenant = Rekeying(), ""
        while batch := database.rows(_NEXT_TOKENS, last_tenant):
            for tenant, sealed in batch:
                try:
                    if self._reseal(tenant, sealed):
                        result.rekeyed += 1
                except SetupError:
                    result.unreadable.append(tenant)
            last_tenant = batch[-1][0]
        return result

    def _reseal(self, tenant: str, sealed: str) -> bool:
        """Whether it needed that. A token that was replaced meanwhile is read again."""
        while not self._keyring.is_current(tenant, sealed):
            resealed = self._keyring.seal(tenant, self._keyring.unseal(tenant, sealed))
            with database.transaction():
                if database.execute((_REPLACE_IF_UNCHANGED, [resealed, tenant, sealed])).rowcount:
                    return True
            found = database.rows(_OF_TENANTS, [tenant])
            if not found:
                break
            [(_, sealed, _)] = found
        return False

    def _lift_hold(self, tenant: str) -> None:
        renewal.renew(connection_name(Channel.SLACK, tenant))
