"""`check --send-to`: prints each step as it ends."""

import typer

from actors.service import open_service
from channels.proving import FAILED
from handbell.cli.common import operator
from handbell.cli.output import coloured, inert, print_json
from handbell.proving.message import parse_destination, plan
from handbell.proving.trial import Trial
from notices.errors import Refusal
from storage import workers


def prove(given: list[str], tenant: str, seconds: float, as_json: bool) -> None:
    try:
        destinations = [parse_destination(one) for one in dict.fromkeys(given)]
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--send-to") from None
    service = open_service()
    service.require_usable_proxy()
    if not workers.live():
        raise Refusal(
            "nothing was sent, as no worker is running; start `handbell run`, which also "
            "serves the hooks, and try again"
        )
    for destination in destinations:
        plan(service, destination, tenant, seconds)  # A bad one is refused before any is sent.
    failed = []
    for destination in destinations:
        trial = Trial(service, destination, tenant, seconds)
        if not as_json:
            typer.echo(inert(destination.given))
        for step in trial.steps(operator()):
            if as_json:
                subject = {"destination": destination.given, "delivery": trial.delivery_id}
                said = {"step": step.name, "result": step.result, "message": step.message}
                print_json([subject | said])
            else:
                typer.echo(f"  {coloured(step.result, 7)}  {step.name:10}  {inert(step.message)}")
            if step.result == FAILED:
                failed.append(destination.given)
    if failed:
        raise Refusal(f"the check failed for {', '.join(dict.fromkeys(failed))}")
