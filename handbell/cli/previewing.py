"""What `send --dry-run` prints and writes."""

from pathlib import Path

import typer

from channels.catalog import DECLARATIONS
from handbell import answers, preview, views
from handbell.cli.output import inert, print_json
from notices.channel import Channel
from notices.errors import Refusal
from notices.plan import Plan, PlannedNotice
from storage.records import StoredRequest

_INDENT = " " * 11


def print_as_json(stored: StoredRequest, plan: Plan) -> None:
    """The result that `send` would print, with each delivery's words."""
    view: answers.Json = dict(views.request_view(stored))
    for shown, notice in zip(view["notices"], plan.notices, strict=True):
        for delivery in shown["deliveries"]:
            delivery |= preview.delivery_view(plan, notice, delivery["channel"])
    print_json([{**view, "dry_run": True}])


def print_words(plan: Plan) -> None:
    for notice in plan.notices:
        print_notice(plan, notice)
    typer.echo("A dry run: nothing was stored.")


def print_notice(plan: Plan, notice: PlannedNotice) -> None:
    typer.secho(inert(f"{notice.recipient.kind} {notice.recipient.name}"), bold=True)
    for channel in preview.channels_of(notice):
        _print_delivery(plan, notice, channel)
    if not notice.words:
        typer.echo(f"  None of the type's channels reaches a {notice.recipient.kind}.")
    typer.echo()


def write_html(plan: Plan, path: Path) -> None:
    for notice in plan.notices:
        for channel in notice.words:
            if html := preview.delivery_view(plan, notice, channel).get("html"):
                try:
                    path.write_bytes(html.encode())
                except OSError as error:
                    raise Refusal(f"--html: cannot write {path}: {error.strerror}") from None
                return
    raise Refusal("--html: there is no mail; give --person and --email, and a type that offers it")


def _print_delivery(plan: Plan, notice: PlannedNotice, channel: Channel) -> None:
    routed, declared = notice.resolutions[channel], DECLARATIONS[channel]
    shown = preview.delivery_view(plan, notice, channel)
    heading = [routed.resolution, routed.explanation, shown["waits"]]
    typer.echo(inert(f"  {channel:<8} {'  '.join(filter(None, heading))}"))
    if "text" in shown:  # A mail's text ends with its link and its footer.
        text = shown["text"]
        fields = {
            "subject": shown["subject"],
            "from_name": shown["from_name"],
            "reply_to": shown["reply_to"],
            "attachments": ", ".join(shown["attachments"]),
        }
    else:
        text = declared.as_typed(shown["body"])
        fields = {"title": shown["title"], "url": shown["url"]}
    for name, value in fields.items():
        if value:
            typer.echo(inert(f"{_INDENT}{name}: {value}"))
    # The bar keeps a line of the message from passing for one of ours.
    typer.echo("\n".join(f"{_INDENT}| {inert(line)}".rstrip(" ") for line in text.split("\n")))
    remarks = [declared.remark(notice.words[channel])]
    if shown["shortened"]:
        remarks.append("shortened to fit")
    if any(remarks):
        typer.echo(inert(_INDENT + "; ".join(filter(None, remarks))))
