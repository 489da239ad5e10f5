"""Commands for putting things right."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli import common
from handbell.cli.bulk import BulkOutput
from handbell.cli.common import Json, Yes, operator, start
from handbell.cli.filters import with_filters
from handbell.cli.output import complain, print_json, print_one, print_table
from handbell.cli.repeats import Commands
from notices.errors import Refusal
from notices.status import Status

if TYPE_CHECKING:
    from storage.reads.history import Filter

commands = Commands()

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID", show_default=False)]


class ResolvedAs(StrEnum):
    DELIVERED = "delivered"
    FAILED = "failed"


@commands.command()
@with_filters
def retry(
    wanted: "Filter",
    ids: Ids = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Send failed or skipped deliveries again. With filters it previews, until --yes."""
    from handbell import actions

    service = start()
    output = BulkOutput(
        service, "retried", is_bulk=not ids, is_preview=not ids and not yes, as_json=as_json
    )
    spared = () if ids else actions.spared_by(wanted)
    for batch in _batches(ids, wanted, actions.RETRYABLE):
        answers = actions.retry_many(service, batch, operator(), output.is_preview, spared)
        for id, answer in zip(batch, answers, strict=True):
            if isinstance(answer, Refusal):
                output.left_out(id, str(answer))
            elif answer.is_new or ids:
                output.done(id if output.is_preview else answer.delivery.id)
            else:
                output.left_out(id, "it was retried before")
        output.flush()
    output.finish()


@commands.command()
@with_filters
def resolve(
    wanted: "Filter",
    resolved_as: Annotated[
        ResolvedAs, typer.Option("--as", help="What you found at the provider.")
    ],
    ids: Ids = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Settle ambiguous deliveries by hand. With filters it previews, until --yes."""
    from handbell import actions

    output = BulkOutput(
        start(), "resolved", is_bulk=not ids, is_preview=not ids and not yes, as_json=as_json
    )
    for batch in _batches(ids, wanted, [Status.AMBIGUOUS]):
        answers = (
            batch
            if output.is_preview
            else actions.resolve_many(batch, Status(resolved_as), operator())
        )
        for id, answer in zip(batch, answers, strict=True):
            if isinstance(answer, Refusal):
                output.left_out(id, str(answer))
            else:
                output.done(id)
        output.flush()
    output.finish()


@commands.command()
def reconcile(as_json: Json = False) -> None:
    """Run one sweep now."""
    from reconcile import lookups, sweep
    from reconcile.digests import Closer
    from reconcile.duty import Sweep

    service = start()
    service.require_secrets()
    once = Sweep(
        service.settings.delivery, service.installed, service.dead_letters(), service.settings.types
    )
    lookups.bring_forward(once)
    done = sweep.run_once(once)
    done["digests"] = Closer(service.settings, service.installed).close_due(once.time_allowed())
    repairs = ", ".join(f"{duty} {count:,}" for duty, count in done.items() if count)
    print_one(as_json, done, f"Swept: {repairs or 'nothing to put right'}.")


@commands.command()
def pause(
    tenant: common.ByTenant = None, channel: common.ByChannel = None, as_json: Json = False
) -> None:
    """Stop sending: everything, a tenant or a channel. Requests are still accepted."""
    from handbell import actions, tenant_names

    start()
    tenant = tenant and tenant_names.meant(tenant)
    actions.pause(tenant, channel, operator())
    warning = tenant and tenant_names.warning_if_unknown(tenant)
    fields = {"tenant": tenant, "channel": channel, "paused": True, "warning": warning}
    sentence = f"Paused {common.scope(tenant, channel)}. The inbox is never paused."
    print_one(as_json, fields, sentence)
    if warning:
        complain(warning)


@commands.command()
def resume(
    tenant: common.ByTenant = None, channel: common.ByChannel = None, as_json: Json = False
) -> None:
    """Lift pauses, and end waits for a rate limit or for a daily limit that you have raised."""
    from handbell import actions, tenant_names

    start()
    tenant = tenant and tenant_names.meant_to_resume(tenant)
    done = actions.resume(tenant, channel, operator())
    sentence = f"Resumed {common.scope(tenant, channel)}." if any(done) else "No such pause was on."
    if done.waits_ended:
        sentence += " What waited for a rate limit or a daily limit is tried again now."
    print_one(as_json, {"tenant": tenant, "channel": channel, **done._asdict()}, sentence)


@commands.command()
def dead_letters(
    clear: Annotated[bool, typer.Option("--clear", help="Remove them as well.")] = False,
    as_json: Json = False,
) -> None:
    """List exhausted deliveries and malformed messages."""
    from reconcile import unwanted
    from storage.queue import exhausted
    from storage.queue.dead_letters import DeadLetter

    seen: list[DeadLetter] = []

    def note(letters: Collection[DeadLetter]) -> Collection[DeadLetter]:
        seen.extend(letters)
        return letters if clear else ()

    service = start()
    removed = service.dead_letters().sift(note, wait_seconds=60)
    but_not = unwanted.exhausted(service.installed)
    unlettered = exhausted.clear(but_not) if clear else exhausted.waiting(but_not)
    seen += unlettered
    removed += len(unlettered)
    if as_json:
        print_json({"queue": queue, "delivery": id, "cleared": clear} for queue, id in seen)
        return
    if seen:
        print_table([(queue, id or "(malformed)") for queue, id in seen], ("queue", "delivery"))
    typer.echo(f"Cleared {removed:,}." if clear else f"Dead letters: {len(seen):,}.")


def _batches(
    ids: list[str] | None, wanted: "Filter", statuses: Sequence[Status]
) -> Iterable[list[str]]:
    from handbell import actions, tenant_names

    if bool(ids) == any(wanted):
        raise typer.BadParameter("give either ids, or filters such as --status")
    if not ids:
        return actions.matching(tenant_names.meant_in(wanted), statuses)
    # An argument need not be UTF-8, but what goes to the database must be.
    return ([id.encode(errors="replace").decode()] for id in ids)
