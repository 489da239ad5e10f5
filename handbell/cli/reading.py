"""Commands that only look."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli import common
from handbell.cli.common import Id, Json, start
from handbell.cli.filters import with_filters
from handbell.cli.output import complain, print_json, print_table
from handbell.cli.repeats import Commands
from notices.errors import NotFound

if TYPE_CHECKING:
    from storage.reads.history import Filter

commands = Commands()

_ROWS_PER_TABLE = 1000


@commands.command("list")
@with_filters
def list_deliveries(
    wanted: "Filter",
    limit: Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="0 lists all.")] = 50,
    as_json: Json = False,
) -> None:
    """List deliveries, newest first."""
    from handbell import tenant_names, views
    from notices.times import when
    from storage.reads import history

    start()
    wanted = tenant_names.meant_in(wanted)
    matches = history.every_entry(wanted, min(limit + 1, 500) if limit else 500)
    entries = islice(matches, limit or None)
    if as_json:
        print_json(map(views.delivery_view, entries))
        return
    rows = (
        (d.id, when(d.updated_at), d.tenant, notice.name, d.channel, d.status, d.attempts, d.reason)
        for d, notice, _ in entries
    )
    headings = ["id", "changed", "tenant", "to", "channel", "status", "attempts", "reason"]
    while page := list(islice(rows, _ROWS_PER_TABLE)):
        print_table(page, headings)
        headings = []
    if headings:
        typer.echo("No delivery matches.")
    elif next(matches, None):
        complain(f"these are the newest {limit:,}; --limit 0 lists all")


@commands.command()
def show(id: Id, as_json: Json = False) -> None:
    """Show a request, a notice or a delivery, with its history."""
    from handbell import views
    from handbell.cli.timeline import print_request
    from handbell.explaining.deliveries import delivery_in_full
    from storage.reads import history

    service = start()
    entry = history.entry(id)
    stored = history.request_by_id(id) or history.request_with_notice(
        entry.notice.id if entry else id
    )
    if stored is None:
        raise NotFound("no request, notice or delivery has that id; `handbell list` shows ids")
    if not as_json:
        print_request(service, stored, with_events=True, only=id if entry else None)
    elif entry:
        print_json([delivery_in_full(service, entry)])
    elif stored.request.id == id:
        print_json([views.request_view(stored)])
    else:
        print_json([views.notice_view(stored.request, *stored.notices[0])])


@commands.command()
def status(as_json: Json = False) -> None:
    """Show counts, backlog, holds, pauses and workers."""
    from handbell import health

    now = health.status(start())
    if as_json:
        print_json([now])
        return
    letters = now["dead_letters"]
    lists = {
        "Deliveries": [", ".join(f"{count:,} {name}" for name, count in now["counts"].items())],
        "Queued": ["{channel}: {deliveries:,} {priority}".format(**one) for one in now["queued"]],
        "Oldest due": [
            "{channel}: {oldest_due_seconds:,.0f} s, {priority}".format(**one)
            for one in now["queued"]
            if one["oldest_due_seconds"]
        ],
        "Held": ["{connection}: {code}, since {since}".format(**one) for one in now["held"]],
        "Rate limited": [
            "{connection}: until {until}".format(**one) for one in now["rate_limited"]
        ],
        "Paused": [
            f"{common.scope(one['tenant'], one['channel'])}, by {one['operator']}"
            for one in now["pauses"]
        ],
        "Dead letters": ["unknown: the broker did not answer" if letters is None else str(letters)],
        "Workers": [", stalled in ".join([one["name"], *one["stalled"]]) for one in now["workers"]],
        "Last sweep": [now["last_sweep_at"]],
    }
    if now["at_daily_limit"]:
        lists["At daily limit"] = [
            "{tenant}: {segments:,} segments used, until {until}".format(**one)
            for one in now["at_daily_limit"]
        ]
    if now["to_confirm"]:
        lists["To confirm"] = [
            "reports on {channel} start once you open {url}".format(**one)
            for one in now["to_confirm"]
        ]
    if now["webhooks"]:
        lists["Webhooks"] = [
            "{name}: {state}, {lag_seconds:,.0f} s behind".format(**one) for one in now["webhooks"]
        ]
    if now["restored_at"]:
        lists["Restored"] = [f"noticed at {now['restored_at']}: {health.RESTORE_REMEDY}"]
    print_table(
        (label if not place else "", line or "none")
        for label, lines in lists.items()
        for place, line in enumerate(lines or [""])
    )
