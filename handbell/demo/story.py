"""Nine things that happen to notifications. Every line shown is read back from Handbell."""

import time
from collections import Counter
from itertools import groupby
from threading import Event
from typing import Any

import typer

from handbell.answers import Json
from handbell.cli.output import coloured
from handbell.demo.stage import Stage, wait_until
from handbell.standins import faults
from notices.errors import HandbellError
from notices.times import timestamp


def tell(stage: Stage) -> None:
    scenes = (_delivery, _retry, _refusal, _withdrawal, _mail, _bounce, _digest, _person, _crash)
    for number, scene in enumerate(scenes, start=1):
        typer.secho(f"\n{number}. {scene.__doc__}", bold=True)
        scene(stage)

    arrivals = Counter(post.text for post in stage.slack.posts)
    arrivals.update(mail.recipient for mail in stage.relay.mails)
    repeats = sum(arrivals.values()) - len(arrivals)
    typer.echo(
        f"\nThe stand-ins' own record: {len(stage.slack.posts)} Slack posts, "
        f"{len(stage.relay.mails)} mails and {len(stage.twilio.messages)} text, "
        f"with {repeats} repeated."
    )
    if repeats:
        raise HandbellError("the demo saw a message twice")


def _delivery(stage: Stage) -> None:
    """A job fails, and the ops room hears of it."""
    _show(stage, _send(stage, "export", "disk full"), "delivered")


def _retry(stage: Stage) -> None:
    """Slack turns a post away for now. Handbell waits, and tries again."""
    stage.slack.fail(faults.Refuse("request_timeout"))
    _show(stage, _send(stage, "backup", "no route to host"), "delivered")


def _refusal(stage: Stage) -> None:
    """Slack refuses a post for good. Handbell stops, and keeps the reason."""
    stage.slack.fail(faults.Refuse("not_in_channel"))
    _show(stage, _send(stage, "invoicing", "card declined", to=[{"room": "billing"}]), "failed")


def _withdrawal(stage: Stage) -> None:
    """A reminder for an hour from now is withdrawn."""
    id = _send(stage, "import", "still broken", send_at=timestamp(time.time() + 3600))
    stage.call("POST", f"/v1/requests/{id}/withdraw")
    _show(stage, id, "withdrawn")


def _mail(stage: Stage) -> None:
    """A new member gets a mail. The relay takes it, and then reports that it arrived."""
    _show(stage, _welcome(stage, "u15", "member@example.com"), "delivered")


def _bounce(stage: Stage) -> None:
    """The relay takes another mail, and then it bounces. That address gets no more mail."""
    _show(stage, _welcome(stage, "u16", "bounce@example.com"), "failed")


def _digest(stage: Stage) -> None:
    """Three comments come close together. Their reader gets one mail that has them all."""
    to = [{"person": "u18", "email": "reader@example.com"}]
    request = {"tenant": "acme", "type": "comment", "to": to}
    comments = ("Looks good.", "One typo.", "Fixed.")
    before = len(stage.relay.mails)
    ids = [
        stage.call("POST", "/v1/requests", {**request, "data": {"text": text}})["id"]
        for text in comments
    ]
    for id in ids:
        _show(stage, id, "no_channel")
    wait_until(lambda: stage.relay.mails[before:], "the digest")
    typer.echo(f"   The relay has one mail: {stage.relay.mails[before].parsed()['Subject']}")


def _person(stage: Stage) -> None:
    """One request reaches a person in their inbox, by SMS and in their own company's Slack."""
    to = [{"person": "u17", "phone": "+1 202 555 0143", "slack_user": "U0123456789"}]
    id = _send(stage, "report", "query timed out", type="your_job_failed", to=to)
    _show(stage, id, "delivered")


def _crash(stage: Stage) -> None:
    """Slack takes a post, and the worker is killed before it hears so. The next one asks Slack."""
    killed = Event()

    def kill(post: object) -> None:
        stage.slack.on_stored = None
        stage.kill_worker()
        killed.set()

    stage.slack.on_stored = kill
    # A moment ahead, since the worker that dies is also the one that answers this request.
    id = _send(stage, "deploy", "health check failed", send_at=timestamp(time.time() + 0.3))
    wait_until(killed.is_set, "the post")
    stage.start_worker()
    _show(stage, id, "delivered")


def _send(stage: Stage, job: str, error: str, **fields: Any) -> str:
    request = {"tenant": "acme", "type": "job_failed", "to": [{"room": "ops"}], **fields}
    result = stage.call("POST", "/v1/requests", {**request, "data": {"job": job, "error": error}})
    return str(result["id"])


def _welcome(stage: Stage, person: str, email: str) -> str:
    request = {"tenant": "acme", "type": "welcome", "to": [{"person": person, "email": email}]}
    return str(stage.call("POST", "/v1/requests", {**request, "data": {"name": person}})["id"])


def _show(stage: Stage, id: str, expected: str) -> None:
    def notice() -> Json:
        found: Json = stage.call("GET", f"/v1/requests/{id}")["notices"][0]
        return found

    def has_ended() -> bool:
        now = notice()
        return now["status"] == expected and all(d["status"] != "sent" for d in now["deliveries"])

    wait_until(has_ended, f"a notice to be {expected}")
    for summary in notice()["deliveries"]:
        delivery = stage.call("GET", f"/v1/deliveries/{summary['id']}")
        steps = " → ".join(step for step, _ in groupby(map(_step, delivery["events"])))
        typer.echo(f"   {delivery['channel']:<8} {steps}")
        if delivery["status"] != "delivered":
            typer.secho(f"   {'':8} {delivery['explanation']}", dim=True)


def _step(event: Json) -> str:
    is_news = event["attempt"] and event["kind"] != "sending" and event["detail"]
    return coloured(event["kind"]) + (f" ({event['detail']})" if is_news else "")
