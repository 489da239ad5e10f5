"""Commands that send one request, and take one back."""

import json
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from handbell.cli.common import Id, Json, Many, mention_if_no_worker, pairs, start
from handbell.cli.output import print_json, print_table
from notices.errors import Refusal
from notices.status import OPEN, SUCCEEDED, Status

if TYPE_CHECKING:
    from storage.records import Story

commands = typer.Typer()


@commands.command()
def send(
    type: Annotated[str, typer.Argument(help="A type from the config.")],
    room: Annotated[Many, typer.Option(help="A room's name. Repeats.")] = None,
    person: Annotated[Many, typer.Option(help="A person's id. Repeats.")] = None,
    data: Annotated[Many, typer.Option(metavar="NAME=VALUE", help="Repeats.")] = None,
    phone: Annotated[str | None, typer.Option(help="The one person's number.")] = None,
    slack_user: Annotated[str | None, typer.Option(help="The one person's member ID.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Whose it is. [default: default]")] = None,
    key: Annotated[str | None, typer.Option(help="Makes repeating it harmless.")] = None,
    topic: Annotated[
        str | None, typer.Option(help="Supersedes earlier ones of this topic.")
    ] = None,
    send_at: Annotated[str | None, typer.Option(metavar="TIME", help="Not before.")] = None,
    expires_at: Annotated[str | None, typer.Option(metavar="TIME", help="Not after.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the outcome.")] = False,
    timeout: Annotated[float, typer.Option(min=0, help="The seconds that --wait waits.")] = 60,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show it; store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Send one notification."""
    from handbell import intake, views
    from handbell.cli.timeline import print_story
    from notices.request import parse_request

    if (phone or slack_user) and len(person or ()) != 1:
        raise typer.BadParameter("--phone and --slack-user go with exactly one --person")
    to: list[dict[str, Any]] = [{"room": name} for name in room or ()]
    to += [{"person": name, "phone": phone, "slack_user": slack_user} for name in person or ()]
    fields = {"type": type, "to": to, "data": pairs(data, "--data"), "tenant": tenant, "key": key}
    fields |= {"topic": topic, "send_at": send_at, "expires_at": expires_at}
    request = parse_request(json.dumps(fields).encode())
    service = start()
    if dry_run:
        return _print_preview(intake.preview(service, request), as_json)

    story = intake.submit(service, request).story
    if _statuses(story) & OPEN:
        mention_if_no_worker()
    if wait:
        story = _outcome(story, timeout)
    if as_json:
        print_json([views.request_view(story)])
    else:
        print_story(story, with_events=False)
    statuses = _statuses(story)
    if wait and statuses & OPEN:
        raise Refusal(f"no outcome after {timeout:g} s; follow it with `handbell show`")
    if wait and (statuses & {Status.FAILED, Status.EXPIRED} or not statuses & SUCCEEDED):
        raise Refusal("it was not delivered to everyone")
    return None


@commands.command()
def withdraw(request_id: Id, as_json: Json = False) -> None:
    """Cancel what is still queued of a request."""
    from handbell import actions

    start()
    answer = actions.withdraw(request_id)
    if as_json:
        print_json([answer._asdict()])
        return
    labels = {"cancelled": "cancelled", "too_late": "too late", "hidden": "hidden"}
    typer.echo(
        f"Withdrawn: {len(answer.cancelled)} cancelled, too late for {len(answer.too_late)}."
    )
    print_table((labels[name], id) for name, ids in answer._asdict().items() for id in ids)


def _print_preview(story: "Story", as_json: bool) -> None:
    from handbell import views

    view = views.request_view(story)
    rows = []
    for shown, (notice, deliveries) in zip(view["notices"], story.notices, strict=True):
        for one, delivery in zip(shown["deliveries"], deliveries, strict=True):
            one |= {"title": delivery.title, "body": delivery.body}
            routed = shown["channels"][delivery.channel]
            words = routed["explanation"] or " / ".join(
                filter(None, [delivery.title, delivery.body])
            )
            rows.append((notice.name, delivery.channel, routed["resolution"], words))
    if as_json:
        print_json([{**view, "dry_run": True}])
    else:
        print_table(rows, ("to", "channel", "resolution", "message"))
        typer.echo("A dry run: nothing was stored.")


def _outcome(story: "Story", timeout: float) -> "Story":
    from storage import history

    ends = time.monotonic() + timeout
    while _statuses(story) & OPEN and time.monotonic() < ends:
        time.sleep(0.1)
        story = history.request_story(story.request.id) or story
    return story


def _statuses(story: "Story") -> set[Status]:
    return {delivery.status for _, deliveries in story.notices for delivery in deliveries}
