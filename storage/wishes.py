"""Reads what the decision needs for a wave of deliveries."""

from collections.abc import Iterable

from notices.decision import Wishes
from notices.request import Recipient
from notices.routing import Route, Skip
from notices.settings import PeopleSettings
from storage import people, suppressions


def read(routed: Iterable[tuple[str, Recipient, Route | Skip]], defaults: PeopleSettings) -> Wishes:
    """For each tenant's recipient and their route. Rooms cost no query."""
    of_people = [one for one in routed if one[1].kind == "person"]
    return Wishes(
        defaults,
        people.read({(tenant, recipient.name) for tenant, recipient, _ in of_people}),
        suppressions.read(route.address for _, _, route in of_people if isinstance(route, Route)),
    )
