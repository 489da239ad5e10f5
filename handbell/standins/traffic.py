"""Submits made-up requests for the Compose demo. Its types and rooms are in deploy/demo.toml."""

import random
import time
from itertools import cycle
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from actors.runtime import logs
from actors.service import Service, load_service
from handbell import intake, tenants
from notices.errors import HandbellError, SetupError
from notices.request import Request
from storage.engine import schema

_STAND_IN_HOSTS = {"stand-ins", "127.0.0.1", "localhost"}
_TOKENS = {"acme": "xoxb-acme", "globex": "xoxb-globex", "initech": "xoxb-revoked"}
_TROUBLE_EVERY = 10
# Each is sent once in a while: refused, held, never accepted, skipped, bounced, and unknown.
_TROUBLES: list[dict[str, Any]] = [
    {"type": "job_failed", "to": [{"room": "archived"}]},
    {"type": "report_ready", "to": [{"room": "general"}], "tenant": "initech"},
    {"type": "job_failed", "to": [{"room": "flaky"}]},
    {"type": "report_ready", "to": [{"room": "general"}], "tenant": "unconnected"},
    {"type": "welcome", "to": [{"person": "gone", "email": "bounce{}@example.com"}]},
    {"type": "welcome", "to": [{"person": "mistyped", "email": "unknown{}@example.com"}]},
]


def main(
    requests: Annotated[int, typer.Option(min=1)] = 3600,
    per_second: Annotated[float, typer.Option(min=0.001)] = 1,
    seed: int = 1,
) -> None:
    """Submit mixed traffic to an installation whose providers are all stand-ins."""
    try:
        logs.configure()
        service = load_service()
        _require_stand_ins(service)
        schema.require_current()
        for tenant, token in _TOKENS.items():
            tenants.connect_slack(service, tenant, {"token": token, "rooms": {"general": "C0ALL"}})
        dice, troubles = random.Random(seed), cycle(_TROUBLES)
        for number in range(1, requests + 1):
            fields = (
                _ordinary(dice) if number % _TROUBLE_EVERY else _numbered(next(troubles), number)
            )
            data = {"number": number, "name": f"member {number}"}
            intake.submit(service, Request.model_validate({**fields, "data": data}))
            time.sleep(dice.expovariate(per_second))
    except HandbellError as error:
        raise SystemExit(f"traffic: {error}") from None


def _require_stand_ins(service: Service) -> None:
    for channel, table in service.settings.channels:
        host = getattr(table, "host", None) or urlsplit(getattr(table, "base_url", "")).hostname
        if host not in _STAND_IN_HOSTS:
            raise SetupError(
                f"channels.{channel} does not point at a stand-in, so this is not the demo; "
                "`deploy/make-env demo` sets that up"
            )


def _numbered(trouble: dict[str, Any], number: int) -> dict[str, Any]:
    """A bounce suppresses its address, so only a new address bounces again."""
    [to] = trouble["to"]
    return {**trouble, "to": [{field: value.format(number) for field, value in to.items()}]}


def _ordinary(dice: random.Random) -> dict[str, Any]:
    tenant, n = dice.choice(["acme", "globex"]), dice.randrange(100)
    person = {
        "person": f"u{n}",
        "email": f"u{n}@example.com",
        "phone": f"+120255501{n:02}",
        "slack_user": f"U0{n:02}",
    }
    type, to = dice.choice(
        [
            ("job_failed", {"room": "ops"}),
            ("report_ready", {"room": "general"}),
            ("report_ready", person),
            ("welcome", person),
        ]
    )
    return {"tenant": tenant, "type": type, "to": [to]}


if __name__ == "__main__":
    typer.run(main)
