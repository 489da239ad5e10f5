"""What makes a wanted delivery wait at its claim: restores, pauses, holds, paces and limits.

What must wait is put back, and spends no attempt.
"""

from collections.abc import Collection

from actors.screening import Routed
from channels.installed import InstalledChannels
from notices import lifecycle
from notices.daily_limit import Spent, limit_for
from notices.delivery import NEXT_DAY, OVER_LIMIT, REROUTED, Delivery, Event
from notices.destination import may_have_failing_destinations
from notices.flow import Connection, is_paused, lane_of
from notices.routing import Route
from notices.settings import DeliverySettings
from notices.status import Status
from notices.terms import Priority
from storage import restores
from storage.change import Change
from storage.queue import connections, daily_segments, destinations, pauses, work


def free_to_go(
    change: Change, wanted: list[Routed], installed: InstalledChannels, settings: DeliverySettings
) -> list[Routed]:
    paces = {delivery.connection: installed.pace(delivery.channel) for delivery, _ in wanted}
    turns = work.tickets_whose_turn_it_is([delivery for delivery, _ in wanted if delivery.lane])
    paused = pauses.current()
    free = []
    limited = {d.tenant for d, _ in wanted if installed.daily_segments(d.channel)}
    with (
        daily_segments.changing(limited, change.now) as spent,
        connections.changing([name for name in paces if paces[name].per_minute]) as counted,
    ):
        states = connections.read(paces.keys() - counted.keys()) | counted
        rests = _rests(wanted, states.values(), settings.sweep_seconds, change.now)
        for delivery, route in wanted:
            name, pace = delivery.connection, paces[delivery.connection]
            rest = rests.get((name, route.address))
            lane = _lane_for(delivery, route, is_at_fault=rest is not None)
            has_turn = not lane or (lane == delivery.lane and delivery.ticket in turns)
            may_start = (
                has_turn
                and not rest
                and not is_paused(paused, delivery.tenant, delivery.channel)
                and counted.get(name, states[name]).admits(delivery.ticket, pace, change.now)
            )
            if not may_start:
                change.save(
                    lifecycle.put_back(delivery, route.address, lane, change.now, rest or 0)
                )
            elif _spend(change, delivery, spent, installed.daily_segments(delivery.channel)):
                free.append((delivery, route))
                if name in counted:
                    counted[name] = counted[name].after_start(pace, change.now)
    return free


def _spend(change: Change, delivery: Delivery, spent: dict[str, Spent], limit: int | None) -> bool:
    """Counts it toward its tenant's day. If there is no room, it is put off or skipped."""
    if limit is None:
        return True
    so_far, segments, priority = (
        spent[delivery.tenant],
        delivery.segments or 1,
        delivery.terms.priority,
    )
    if so_far.has_room_for(segments, priority, limit):
        spent[delivery.tenant] = so_far._replace(segments=so_far.segments + segments)
        return True
    spent[delivery.tenant] = so_far._replace(has_met_limit=True)
    if priority is Priority.BULK and segments <= limit_for(priority, limit):
        waiting = lifecycle.until_next_day(delivery, so_far.next_day_at, change.now)
        detail = f"The tenant's bulk texts have had today's share of {limit:,} segments."
        change.save_with(waiting, Event(NEXT_DAY, change.now, detail))
    else:
        detail = f"It would take the tenant past its limit of {limit:,} segments a day."
        change.save(lifecycle.moved(delivery, Status.SKIPPED, OVER_LIMIT), detail)
    return False


def not_kept_back(change: Change, wanted: list[Routed]) -> list[Routed]:
    """For a database that was restored."""
    kept_back = restores.kept_back_among([delivery.id for delivery, _ in wanted])
    for delivery, _ in wanted:
        if delivery.id in kept_back:
            change.save(lifecycle.parked(delivery))
    return [(delivery, route) for delivery, route in wanted if delivery.id not in kept_back]


def _lane_for(delivery: Delivery, route: Route, is_at_fault: bool) -> str:
    # While workers map its room differently, each would move it to its own lane for ever.
    if delivery.lane and delivery.reason == REROUTED:
        return delivery.lane
    # A destination at fault gets a lane, where its backlog stands in no one else's way.
    return lane_of(delivery.connection, route.address) if is_at_fault else route.lane


def _rests(
    wanted: list[Routed], states: Collection[Connection], rest: float, now: float
) -> dict[destinations.Key, float]:
    """The seconds that each destination at fault must still wait."""
    troubled = {one.name: one for one in states if may_have_failing_destinations(one, now)}
    keys = {(d.connection, route.address) for d, route in wanted if d.connection in troubled}
    return {
        key: failing.wait(rest, now)
        for key, failing in destinations.read(keys).items()
        if failing.is_at_fault(troubled[failing.connection])
    }
