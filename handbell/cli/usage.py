"""The command that says what tenants have used."""

from typing import Annotated

from handbell.cli.common import Json, start, text_option
from handbell.cli.output import print_json, print_table
from handbell.cli.repeats import Commands

commands = Commands()


@commands.command("usage")
def show_usage(
    month: Annotated[
        str | None, text_option(help="In UTC, such as 2027-01. By default, this one.")
    ] = None,
    tenant: Annotated[str | None, text_option(help="Only this tenant's.")] = None,
    as_json: Json = False,
) -> None:
    """Count what providers took in a month, with a row for each tenant and channel."""
    from handbell import answers, tenant_names, usage

    start()
    rows = usage.rows(usage.month_meant(month), tenant and tenant_names.meant(tenant))
    if as_json:
        print_json(rows)
    else:
        print_table(
            [list(row.values()) for row in rows], list(answers.UsedByTenant.__annotations__)
        )
