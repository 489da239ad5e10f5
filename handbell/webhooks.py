"""What an operator sees of webhooks, and does to them."""

from collections.abc import Iterator

from actors.service import Service
from channels.adapter import Finding
from channels.config import Settings
from channels.webhook import Endpoint
from handbell.answers import Json
from notices.errors import NotFound, SetupError
from notices.validation import quoted, suggestion
from storage import counters
from storage.webhooks import places, standing


def standings(settings: Settings) -> list[Json]:
    totals = counters.totals() if settings.webhooks else {}
    found = []
    for name, webhook in settings.webhooks.items():
        now = standing.read(name, webhook.events)
        unsent = 0 if now.position is None else standing.count_after(now.position, webhook.events)
        found.append(
            {
                "name": name,
                "origin": webhook.origin,
                "events": webhook.events,
                "state": now.state,
                "code": now.code,
                "lag_seconds": round(now.lag_seconds, 3),
                "unsent": unsent,
                "retrying": now.retrying,
                "given_up": int(totals.get((standing.GIVEN_UP, name), 0)),
            }
        )
    return found


def replay(settings: Settings, name: str, since: float) -> int:
    """Returns how many events will be sent for it."""
    if name not in settings.webhooks:
        hint = suggestion(name, settings.webhooks)
        raise NotFound(f"the config has no webhook called {quoted(name)}{hint}")
    position = places.rewind(name, since)
    return 0 if position is None else standing.count_after(position, settings.webhooks[name].events)


def check(service: Service) -> Iterator[tuple[str, Finding]]:
    for name, webhook in service.settings.webhooks.items():
        try:
            Endpoint(name, webhook, service.environment)
            finding = Finding("ok", f"its secret can sign; {webhook.origin} was not called")
        except SetupError as error:
            finding = Finding("error", str(error))
        yield f"webhooks.{name}", finding
