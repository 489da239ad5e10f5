"""The built-in integration: tenants' Slack connections, with their tokens encrypted."""

import base64
import hashlib
import json
import os
from collections.abc import Collection, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from notices.channel import Channel, connection_name
from notices.errors import SetupError
from notices.integrations import Workspace
from notices.secret import Secret
from storage import connections, database
from storage.models import SlackWorkspaces
from storage.statement import Prepared

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_MIN_KEY_CHARACTERS = 16
_NONCE_BYTES = 12
_OF_TENANTS = Prepared(
    "SELECT tenant, sealed_token, rooms FROM slack_workspaces WHERE tenant = ANY(?)"
)


class StoredWorkspaces:
    def __init__(self, key: Secret) -> None:
        self._key = key

    def slack_workspaces(self, tenants: Collection[str]) -> dict[str, Workspace]:
        found = database.rows(_OF_TENANTS, list(tenants)) if tenants else []
        return {
            tenant: Workspace(json.loads(rooms), partial(self._unseal, tenant, sealed))
            for tenant, sealed, rooms in found
        }

    def tenants(self) -> list[str]:
        return [row[0] for row in database.rows("SELECT tenant FROM slack_workspaces ORDER BY 1")]

    def put(self, tenant: str, token: str, rooms: Mapping[str, str]) -> None:
        # The tenant is authenticated with the token, so a row copied to another will not open.
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + self._cipher.encrypt(nonce, token.encode(), tenant.encode())
        values = {
            "sealed_token": base64.b64encode(sealed).decode(),
            "rooms": json.dumps(dict(rooms)),
        }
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
        _ = self._cipher

    @cached_property
    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        key = self._key.read()
        if len(key) < _MIN_KEY_CHARACTERS:
            raise SetupError(
                f"{self._key.variable} is too short; set it to the output of `openssl rand -hex 32`"
            )
        return AESGCM(hashlib.sha256(key.encode()).digest())

    def _unseal(self, tenant: str, sealed: str) -> str:
        from cryptography.exceptions import InvalidTag

        raw = base64.b64decode(sealed)
        try:
            nonce, secret = raw[:_NONCE_BYTES], raw[_NONCE_BYTES:]
            return self._cipher.decrypt(nonce, secret, tenant.encode()).decode()
        except InvalidTag:
            raise SetupError(f"{self._key.variable} is not the key of a stored token") from None

    def _lift_hold(self, tenant: str) -> None:
        name = connection_name(Channel.SLACK, tenant)
        with connections.changing([name]) as current:
            current[name] = current[name].lifted()
