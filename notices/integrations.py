"""Where a tenant's own credentials come from."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, Protocol


class Workspace(NamedTuple):
    rooms: Mapping[str, str]
    token: Callable[[], str]  # Called only to send, so routing needs no encryption key.


class Integrations(Protocol):
    def slack_workspaces(self, tenants: Collection[str]) -> Mapping[str, Workspace]:
        """The workspace of each of these tenants that has one, as of now."""
