"""Commands for API keys and for tenants' connections."""

import getpass
import sys
from typing import Annotated

import typer

from handbell.cli.common import Id, Json, Many, pairs, start, text_option
from handbell.cli.output import print_json, print_one, print_table
from handbell.cli.repeats import Commands
from notices.errors import NotFound
from notices.scope import Scope

commands = Commands()
key = Commands(help="Manage API keys.", no_args_is_help=True)
connect = Commands(help="Store a tenant's connection.", no_args_is_help=True)
disconnect = Commands(help="Remove a tenant's connection.", no_args_is_help=True)
commands.add_typer(key, name="key")
commands.add_typer(connect, name="connect")
commands.add_typer(disconnect, name="disconnect")

_LONGEST_LABEL = 200

Tenant = Annotated[str, text_option(help="Whose workspace it is.")]


@key.command("create")
def create_key(
    tenant: Annotated[str | None, text_option(help="A key for this tenant alone.")] = None,
    operator: Annotated[bool, typer.Option("--operator", help="A key for every tenant.")] = False,
    label: Annotated[str | None, text_option(help="What it is for, shown by `key list`.")] = None,
    scope: Annotated[
        list[Scope] | None, typer.Option(help="Allow only this. Repeats. Without it, everything.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a key and print it, this once."""
    from handbell import tenant_names
    from storage.access import keys

    if bool(tenant) == operator:
        raise typer.BadParameter("give either --tenant or --operator")
    if label is not None and not (0 < len(label) <= _LONGEST_LABEL and label.isprintable()):
        raise typer.BadParameter(f"--label takes one line of 1 to {_LONGEST_LABEL} characters")
    start()
    if tenant:
        tenant_names.require_storable(tenant)
    made, secret = keys.create(tenant, label, scope or ())
    shown = {"id": made.id, "key": secret, "tenant": tenant, "label": label, "scopes": made.scopes}
    print_one(as_json, shown, secret)


@key.command("list")
def list_keys(as_json: Json = False) -> None:
    """List keys by their ids."""
    from notices.times import timestamp
    from storage.access import keys

    start()
    fields = ("id", "role", "tenant", "created_at", "revoked_at", "label", "scopes", "last_used_at")
    rows = [
        (
            one.id,
            "tenant" if one.tenant else "operator",
            one.tenant,
            timestamp(one.created_at),
            timestamp(one.revoked_at),
            one.label,
            one.scopes if as_json else ",".join(one.scopes) or "all",
            timestamp(one.used_at),
        )
        for one in keys.every()
    ]
    if as_json:
        print_json(dict(zip(fields, row, strict=True)) for row in rows)
    else:
        print_table(rows, fields)


@key.command("revoke")
def revoke_key(id: Id, as_json: Json = False) -> None:
    """Revoke a key, named by its id or by the key itself."""
    from storage.access import keys

    start()
    revoked = keys.revoke(id)
    if revoked is None:
        raise NotFound("no key has that id")
    print_one(as_json, {"id": revoked.id, "revoked": True}, f"Revoked {revoked.id}.")


@connect.command("slack")
def connect_slack(
    tenant: Tenant,
    room: Annotated[Many, typer.Option(metavar="NAME=ID", help="Repeats.")] = None,
    as_json: Json = False,
) -> None:
    """Store a tenant's Slack rooms, and the bot token that comes on standard input."""
    from handbell import tenants

    rooms, service = pairs(room, "--room"), start()
    typed = sys.stdin.isatty()
    token = getpass.getpass("Bot token: ") if typed else sys.stdin.read(2000).lstrip("\ufeff")
    tenants.connect_slack(service, tenant, {"token": token.strip(), "rooms": rooms})
    print_one(as_json, {"tenant": tenant, "rooms": rooms}, f"Connected {tenant} to Slack.")


@disconnect.command("slack")
def disconnect_slack(tenant: Tenant, as_json: Json = False) -> None:
    """Remove a tenant's Slack connection. What is queued for it is skipped."""
    from handbell import tenants

    tenants.disconnect_slack(start(), tenant)
    print_one(as_json, {"tenant": tenant}, f"Disconnected {tenant} from Slack.")
