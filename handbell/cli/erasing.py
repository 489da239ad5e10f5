"""Commands that erase."""

from typing import Annotated

import typer

from handbell.cli.common import Id, Json, checked_text, operator, start, text_option
from handbell.cli.output import complain, print_one
from handbell.cli.people import person
from handbell.cli.repeats import Commands
from handbell.plurals import counted

commands = Commands()
tenant = Commands(help="Erase a tenant.", no_args_is_help=True)
commands.add_typer(tenant, name="tenant")

Yes = Annotated[bool, typer.Option("--yes", help="Erase for good; else only say what would go.")]


@person.command("erase")
def erase_person(
    id: Id,
    tenant: Annotated[str, text_option(help="Whose person it is.")] = "default",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a person's record, notices, addresses and own words."""
    from storage.deleting import erasure

    start()
    found = erasure.erase_person(tenant, id) if yes else erasure.holdings_of(tenant, id)
    what = ["the record"] if found.has_record else []
    if found.notices:
        what.append(counted(found.notices, "notice"))
    fields = {"had_record": found.has_record, "notices": found.notices, "erased": yes}
    print_one(as_json, fields, _sentence(what, f"{id!r} in tenant {tenant!r}", yes))


@tenant.command("erase")
def erase_tenant(
    name: Annotated[str, typer.Argument(metavar="TENANT", callback=checked_text)],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Revoke a tenant's keys, and erase its history, people and Slack connection."""
    from handbell import erasure, tenant_names
    from storage.deleting import erasure_of_tenants

    start()
    found = erasure_of_tenants.holdings_of(name)
    if not any(found) and (warning := tenant_names.warning_if_unknown(name)):
        complain(warning)
    if yes:
        erasure.erase_tenant(name, operator())
    holdings = (
        (found.deliveries, "delivery", "deliveries"),
        (found.people, "person", "people"),
        (found.keys, "key", "keys"),
        (found.connections, "connection", "connections"),
    )
    what = [counted(count, one, many) for count, one, many in holdings if count]
    fields = {"tenant": name, **found._asdict(), "erased": yes}
    print_one(as_json, fields, _sentence(what, f"tenant {name!r}", yes))


def _sentence(what: list[str], whom: str, is_done: bool) -> str:
    if not what:
        return f"There {'was' if is_done else 'is'} nothing to erase for {whom}."
    if is_done:
        return f"Erased {whom}: {', '.join(what)}."
    return f"This would erase {whom}: {', '.join(what)}. It cannot be undone. To go on, add --yes."
