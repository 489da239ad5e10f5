"""Sets, shows and removes tenants' own Slack connections."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, WithJsonSchema

from actors.service import Service
from channels.slack.settings import ConversationId
from handbell import answers, tenant_names
from notices.channel import TRAITS, Channel, connection_name
from notices.errors import Conflict, NotFound
from notices.secret import TOKEN
from notices.settings import shaped
from notices.times import timestamp
from notices.validation import Name, Strict, refusal_for
from storage.engine import database
from storage.queue import connections
from storage.workspaces import StoredWorkspaces

_NOT_CONNECTED = "the tenant has no Slack connection"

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
        raise refusal_for(error) from None
    _workspaces(service).put(tenant, connection.token, connection.rooms)
    return connection


def show_slack(service: Service, tenant: str) -> answers.Connection:
    """Its health is what sending has shown so far. Slack is not asked."""
    workspace = _workspaces(service).slack_workspaces([tenant]).get(tenant)
    if workspace is None:
        raise NotFound(_NOT_CONNECTED)
    name = connection_name(Channel.SLACK, tenant)
    state = connections.read([name])[name]
    is_waiting = state.resume_at > database.now()
    health: answers.ConnectionHealth = {
        "status": "held" if state.held else "waiting" if is_waiting else "ok",
        "reason": state.held_code if state.held else None,
        "held_since": timestamp(state.held_since),
        "resumes_at": timestamp(state.resume_at) if is_waiting else None,
    }
    return {"tenant": tenant, "rooms": dict(workspace.rooms), "health": health}


def disconnect_slack(service: Service, tenant: str) -> None:
    if not _workspaces(service).remove(tenant):
        raise NotFound(_NOT_CONNECTED)


def _workspaces(service: Service) -> StoredWorkspaces:
    if service.workspaces is None:
        raise Conflict(TRAITS[Channel.SLACK].not_available)
    return service.workspaces
