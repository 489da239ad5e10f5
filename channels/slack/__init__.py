"""Slack: the platform's own workspace, which is `hq`, and each tenant's, which is `slack`."""

from channels.adapter import Adapter
from channels.declaration import Declaration, Surroundings
from channels.slack import markup, meanings, proving
from channels.slack.adapter import SlackAdapter
from channels.slack.settings import HqSettings, TenantSlackSettings
from notices.integrations import Workspace
from notices.secret import Secret


def _connect(table: HqSettings, surroundings: Surroundings) -> Adapter:
    token = Secret("channels.hq.token_env", table.token_env, surroundings.environment)
    return SlackAdapter(table, Workspace(table.rooms, token.token), "in [channels.hq] rooms")


def _connect_tenant(table: TenantSlackSettings, workspace: Workspace) -> Adapter:
    return SlackAdapter(table, workspace, "in the tenant's Slack connection")


DECLARATION = Declaration(
    render=markup.render,
    as_typed=markup.unescape,
    title_in=markup.title_in,
    connect=_connect,
    connect_tenant=_connect_tenant,
    failures=meanings.FAILURES,
    doubts=meanings.DOUBTS,
    advice=proving.ADVICE,
)
