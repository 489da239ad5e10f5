"""A request's story, told for someone who asks "why did this person not get it?"."""

import textwrap

import typer

from actors.service import Service
from handbell.cli.output import coloured, inert
from handbell.explaining.circumstances import Circumstances
from handbell.explaining.deliveries import explain
from handbell.explaining.notices import apparent_status, explain_notice
from handbell.explaining.reasons import Reader, sentences
from handbell.explaining.timelines import adds_to, timeline
from handbell.plurals import counted
from handbell.views import channels_view
from notices.delivery import Delivery, Event
from notices.late_word import contradiction
from notices.status import NoticeStatus, Status
from notices.times import when
from storage.reads import history
from storage.records import NoticeRecord, RequestRecord, StoredRequest

_CARRIED_SHOWN = 5
_NARROWEST_KIND = 10


def print_request(
    service: Service, stored: StoredRequest, with_events: bool, only: str | None = None
) -> None:
    """`only` names the one delivery to show."""
    request = stored.request
    labels = {name: getattr(request, name) for name in ("tenant", "key", "topic", "batch")}
    details = "".join(f"  {name} {value}" for name, value in labels.items() if value)
    typer.echo(inert(f"{request.id}  {request.type}{details}  {when(request.created_at)}"))
    every = [delivery for _, deliveries in stored.notices for delivery in deliveries]
    circumstances = Circumstances(service, Reader.SHELL, every)
    for notice, deliveries in stored.notices:
        _print_notice(request, notice, deliveries)
        retries = {delivery.retry_of: delivery for delivery in deliveries}
        for delivery in deliveries:
            if only in (None, delivery.id):
                retry = retries.get(delivery.id)
                events = timeline(delivery, notice, retry, circumstances) if with_events else []
                status = apparent_status(delivery, notice, circumstances.now)
                why = _why(delivery, notice, retry.id if retry else None, circumstances)
                _print_delivery(delivery, status, why, events)
        if (with_events and not only) or not deliveries:
            _print_unsupported(notice)
    if with_events and len(stored.notices) == 1:  # As a digest's request has.
        _print_carried(stored.notices[0][0])


def _print_notice(request: RequestRecord, notice: NoticeRecord, deliveries: list[Delivery]) -> None:
    who = typer.style(inert(f"{notice.kind} {notice.name}"), bold=True)
    typer.echo(f"\n{who}  {coloured(notice.status)}  {notice.id}")
    said = explain_notice(request, notice, deliveries, channels_view(notice.channels))
    if notice.status == NoticeStatus.SUPERSEDED and (successor := history.successor_of(notice)):
        said += f" `handbell show {successor}` shows the notice that stands in its place."
    _print_indented(said, indent=2)


def _print_carried(notice: NoticeRecord) -> None:
    if count := history.count_carried_by(notice.id):
        typer.echo(f"\nThis is a digest of {count:,}. The newest:")
        for entry in history.entries(history.Filter(digest=(notice.id,)), _CARRIED_SHOWN):
            typer.echo(f"  {entry.notice.id}  {when(entry.notice.due_at)}")
        typer.echo(f"`handbell list --digest {notice.id} --limit 0` lists all their deliveries.")


def _why(
    delivery: Delivery, notice: NoticeRecord, retry: str | None, circumstances: Circumstances
) -> str:
    if not retry:
        return explain(delivery, notice, circumstances)
    word = contradiction(delivery)
    since = f" The provider has reported this one as {word}." if word else ""
    return f"It was retried as {retry}.{since}"


def _print_delivery(delivery: Delivery, status: str, why: str, events: list[Event]) -> None:
    codes = "".join(f"  {inert(code)}" for code in (delivery.reason, delivery.reference) if code)
    if delivery.segments and delivery.status is not Status.SKIPPED:
        codes += f"  {counted(delivery.segments, 'segment')}"
    typer.echo(f"  {delivery.channel:<8} {coloured(status)}  {delivery.id}{codes}")
    is_unnamed = delivery.operator and not any(event.operator for event in events)
    _print_indented(f"{why} Operator: {delivery.operator}." if is_unnamed else why)
    width = max([_NARROWEST_KIND, *(len(event.kind) for event in events)])
    for event in events:
        detail = event.detail if adds_to(why, event) else None
        said = sentences(
            detail,
            f"({event.times} times)" if event.times > 1 else None,
            event.operator and f"By {event.operator}.",
        )
        line = f"{when(event.at)}  {event.kind:<{width}} {said}"
        typer.secho(f"{'':11}{inert(line).rstrip()}", dim=True)


def _print_unsupported(notice: NoticeRecord) -> None:
    causes: dict[str, list[str]] = {}
    for channel, routed in channels_view(notice.channels).items():
        if routed["resolution"] == "unsupported":
            causes.setdefault(routed["explanation"] or "", []).append(channel)
    for explanation, channels in causes.items():
        typer.secho(f"  {', '.join(channels)}: unsupported. {explanation}", dim=True)


def _print_indented(text: str, indent: int = 11) -> None:
    # Commands in backticks are for pasting, so they stay on one line.
    parts = inert(text).split("`")
    parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
    for line in textwrap.wrap("`".join(parts), 88, break_long_words=False, break_on_hyphens=False):
        typer.echo(" " * indent + line.replace("\0", " "))
