"""Sets and removes tenants' own Slack connections."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, WithJsonSchema

from actors.service import Service
from channels.slack.settings import ConversationId
from handbell import tenant_names
from notices.channel import TRAITS, Channel
from notices.errors import Conflict, NotFound, Refusal
from notices.secret import TOKEN
from notices.settings import shaped
from notices.validation import Name, Strict, first_problem
from storage.workspaces import StoredWorkspaces

Token = Annotated[
    str,
    shaped(TOKEN, "must be a bot token, on one line"),
    WithJsonSchema({"type": "string", "pattern": f"^{TOKEN}$"}),
]


class SlackConnection(Strict):
    token: Token = Field(repr=False)
    rooms: dict[Name, ConversationId] = Field(default_factory=dict, max_length=1000)


def connect_slack(service: Service, tenant: str, given: Any) -> SlackConnection:
    """Replaces the tenant's connection. Workers use it from their next send."""
    tenant_names.require_storable(tenant)
    try:
        connection = SlackConnection.model_validate(given)
    except ValidationError as error:
        raise Refusal(first_problem(error)) from None
    _workspaces(service).put(tenant, connection.token, connection.rooms)
    return connection


def disconnect_slack(service: Service, tenant: str) -> None:
    if not _workspaces(service).remove(tenant):
        raise NotFound("the tenant has no Slack connection")


def _workspaces(service: Service) -> StoredWorkspaces:
    if service.workspaces is None:
        raise Conflict(TRAITS[Channel.SLACK].not_available)
    return service.workspaces
