"""What `broadcast` prints at its end."""

import shlex
from collections.abc import Iterator
from typing import Any

import typer

from handbell import preview
from handbell.broadcast.tally import ChannelTally, Tally
from handbell.cli import previewing
from handbell.cli.output import inert, print_table
from handbell.plurals import counted
from notices.request import DEFAULT_TENANT, Request
from notices.validation import quoted


def as_json(
    request: Request, tally: Tally, cautions: list[str], is_preview: bool
) -> dict[str, Any]:
    view: dict[str, Any] = {
        "batch": request.batch,
        "tenant": request.tenant,
        "type": request.type,
        "dry_run": is_preview,
        "rows": tally.rows,
        "people": tally.people,
        "unreachable": tally.unreachable,
        "already_in_batch": tally.already_in_batch,
        "repeated": tally.repeated,
        "refused": tally.refused,
        "channels": {
            channel: {"selected": one.selected, "skipped": one.skipped, "shortened": one.shortened}
            for channel, one in tally.channels.items()
        },
        "segments": sum(one.segments for one in tally.channels.values()),
        "empty_cells": tally.blanks,
        "cautions": cautions,
    }
    if is_preview:
        view["first"] = preview.view(tally.first)["notices"][0] if tally.first else None
    return view


def print_summary(request: Request, tally: Tally, cautions: list[str], is_preview: bool) -> None:
    if is_preview and tally.first:
        typer.echo("The first message:")
        previewing.print_notice(tally.first, tally.first.notices[0])
    verb = "would join" if is_preview else "joined"
    people = counted(tally.people, "person", "people")
    typer.echo(inert(f"{people} {verb} the batch {quoted(request.batch or '')}."))
    print_table(
        (f"  {channel}", line) for channel, one in tally.channels.items() for line in _lines(one)
    )
    for label, count in (
        ("Of those, no channel reaches", tally.unreachable),
        ("Already in the batch", tally.already_in_batch),
        ("Rows that repeat a person", tally.repeated),
        ("Bad rows", tally.refused),
    ):
        if count:
            typer.echo(f"{label}: {count:,}")
    for column, count in tally.blanks.items():
        first = f"first on line {tally.first_blanks[column]}"
        typer.echo(inert(f"Empty cells under {quoted(column)}: {count:,}, {first}"))
    for caution in cautions:
        typer.echo(caution)
    if is_preview:
        can_send = tally.people > tally.unreachable
        next_step = "To send it, add --yes." if can_send else "As it is, it would send nothing."
        typer.echo(f"\nA preview: nothing was stored. {next_step}")
    elif tally.people or tally.already_in_batch:
        tenant = ["--tenant", request.tenant] if request.tenant != DEFAULT_TENANT else []
        command = shlex.join(["handbell", "batch", "show", request.batch or "", *tenant])
        typer.echo(f"\nFollow it with `{inert(command)}`.")


def _lines(counts: ChannelTally) -> Iterator[str]:
    if counts.selected:
        phrases = [f"{counts.selected:,} to send"]
        if counts.segments:
            phrases.append(f"in {counted(counts.segments, 'segment')}")
        if counts.shortened:
            phrases.append(f"{counts.shortened:,} of them shortened to fit")
        yield ", ".join(phrases)
    for reason, count in counts.skipped.most_common():
        line, explanation = counts.first_skips[reason]
        yield f"{count:,} skipped ({reason}), first on line {line}: {explanation}"
