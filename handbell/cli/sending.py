"""Commands that send one request, and take one back."""

import base64
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from handbell.cli.common import Id, Json, Many, mention_if_no_worker, operator, option, start
from handbell.cli.output import complain, print_json, print_table
from handbell.cli.repeats import Commands
from notices.errors import Refusal
from notices.status import OPEN, SUCCEEDED, Status

if TYPE_CHECKING:
    from storage.records import StoredRequest

commands = Commands()


@commands.command()
def send(
    type: Annotated[str, typer.Argument(metavar="TYPE", help="A type from the config.")],
    room: Annotated[Many, option("NAME", "A room to tell. Repeats.")] = None,
    person: Annotated[Many, option("ID", "A person to tell. Repeats.")] = None,
    data: Annotated[
        Many, option("NAME=VALUE", "A variable of the template, or NAME:=JSON. Repeats.")
    ] = None,
    phone: Annotated[str | None, option("NUMBER", "The one person's number.")] = None,
    slack_user: Annotated[str | None, option("ID", "The one person's Slack member ID.")] = None,
    email: Annotated[str | None, option("ADDRESS", "The one person's e-mail address.")] = None,
    name: Annotated[str | None, option("TEXT", "The one person's name, for their mail.")] = None,
    locale: Annotated[str | None, option("LOCALE", "Every recipient's, such as fr-CA.")] = None,
    timezone: Annotated[str | None, option("ZONE", "Every recipient's, as Europe/Paris.")] = None,
    attach: Annotated[Many, option("FILE", "A file to go with the mails. Repeats.")] = None,
    tenant: Annotated[str, typer.Option(metavar="NAME", help="Whose request it is.")] = "default",
    key: Annotated[str | None, option("TEXT", "Makes repeating the command harmless.")] = None,
    topic: Annotated[str | None, option("TEXT", "Supersedes earlier ones of this topic.")] = None,
    batch: Annotated[str | None, option("NAME", "Each recipient gets one notice of it.")] = None,
    send_at: Annotated[str | None, option("TIME", "Not before, as 2027-01-04T09:00Z.")] = None,
    expires_at: Annotated[str | None, option("TIME", "No attempt starts from then on.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the outcome.")] = False,
    timeout: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Ends --wait.")] = 60,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show it; store nothing.")] = False,
    html: Annotated[str | None, option("FILE", "With --dry-run, gets the mail's HTML.")] = None,
    as_json: Json = False,
) -> None:
    """Send one notification."""
    from handbell import intake, views
    from handbell.cli.data import request_with_data
    from handbell.cli.timeline import print_request

    details = {"phone": phone, "slack_user": slack_user, "email": email, "name": name}
    if any(details.values()) and len(person or ()) != 1:
        raise typer.BadParameter(
            "--email, --name, --phone and --slack-user go with exactly one --person"
        )
    if html is not None and not dry_run:
        raise typer.BadParameter("goes with --dry-run", param_hint="--html")
    reader = {"locale": locale, "timezone": timezone}
    to: list[dict[str, Any]] = [{"room": one, **reader} for one in room or ()]
    to += [{"person": one, **details, **reader} for one in person or ()]
    if not to:
        raise Refusal("to: needs at least one recipient; give --room or --person")
    fields = {"type": type, "to": to, "tenant": tenant, "key": key}
    fields |= {"topic": topic, "batch": batch, "send_at": send_at, "expires_at": expires_at}
    fields["attachments"] = [_attachment(Path(one)) for one in attach or ()]
    request = request_with_data(fields, data)
    service = start(warn_of_wrong_folder=False)  # The refusal of the type says so.
    if dry_run:
        from handbell.cli import previewing

        stored, plan = intake.preview(service, request)
        if html is not None:
            previewing.write_html(plan, Path(html))
        if as_json:
            previewing.print_as_json(stored, plan)
        else:
            previewing.print_words(plan)
        return

    stored, is_new = intake.submit(service, request)
    if not is_new:
        complain("that key was already used for this request, so nothing new was stored")
    if left_out := stored.request.already_in_batch:
        complain(f"{left_out:,} left out, as already in the batch")
    if _statuses(stored) & OPEN:
        mention_if_no_worker()
    if wait:
        stored = _outcome(stored, timeout)
    if as_json:
        print_json([views.request_view(stored)])
    else:
        print_request(service, stored, with_events=False)
    if wait:
        _require_success(stored, timeout)


@commands.command()
def withdraw(request_id: Id, as_json: Json = False) -> None:
    """Cancel what is still queued of a request (req_...)."""
    from handbell import actions

    if request_id.startswith(("ntc_", "dlv_")):
        raise Refusal("that is not a request; `handbell show` gives its req_ id")
    start()
    answer = actions.withdraw(request_id, operator=operator())
    if as_json:
        print_json([answer._asdict()])
        return
    labels = {"cancelled": "cancelled", "too_late": "too late", "hidden": "hidden"}
    hidden = f", {len(answer.hidden)} kept out of the inbox" if answer.hidden else ""
    typer.echo(
        f"Withdrawn: {len(answer.cancelled)} cancelled{hidden}, "
        f"too late for {len(answer.too_late)}."
    )
    print_table((labels[name], id) for name, ids in answer._asdict().items() for id in ids)


def _attachment(path: Path) -> dict[str, str]:
    from notices.documents import MAX_BYTES

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES)
    except OSError as error:
        raise Refusal(f"--attach: cannot read {path}: {error.strerror}") from None
    encoded = base64.b64encode(content).decode()
    if len(encoded) > MAX_BYTES:
        raise Refusal(
            f"--attach: {path} is too large; with it, the request is past 1 MiB in base64"
        )
    return {"filename": path.name, "content_base64": encoded}


def _outcome(stored: "StoredRequest", timeout: float) -> "StoredRequest":
    from storage.reads import history

    ends = time.monotonic() + timeout
    while _statuses(stored) & OPEN and time.monotonic() < ends:
        time.sleep(0.1)
        stored = history.request_by_id(stored.request.id) or stored
    return stored


def _require_success(stored: "StoredRequest", timeout: float) -> None:
    remedy = f"see `handbell show {stored.request.id}`"
    if _statuses(stored) & OPEN:
        raise Refusal(f"no outcome after {timeout:g} s; {remedy}")
    for _, deliveries in stored.notices:
        replaced = {delivery.retry_of for delivery in deliveries}
        statuses = {delivery.status for delivery in deliveries if delivery.id not in replaced}
        if statuses & {Status.FAILED, Status.EXPIRED} or not statuses & SUCCEEDED:
            raise Refusal(f"it was not delivered to everyone; {remedy}")


def _statuses(stored: "StoredRequest") -> set[Status]:
    return {delivery.status for _, deliveries in stored.notices for delivery in deliveries}
