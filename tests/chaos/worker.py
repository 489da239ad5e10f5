"""A worker process as `handbell run` starts it, with tripwires between its stages."""

import multiprocessing
import os
import random
import signal
import sys

from actors import claim, logs
from actors.service import open_service
from actors.worker import running
from channels.slack import SlackAdapter
from notices.errors import Unavailable
from notices.outcome import Absent
from notices.routing import Route
from notices.status import Status
from storage import history

STAGES = ("dispatch", "gate", "claim", "send", "settle")
BOUNDARIES = (
    *(f"{side} {stage}" for stage in STAGES for side in ("before", "after")),
    "after publishing",
    "after a look-up",
)
SABOTAGES = ("lookup", "claim")
COULD_NOT_START = os.EX_TEMPFAIL
REPEATED_SHARE = 0.05  # Of messages. A broker may deliver twice, but seldom obliges.


class Tripwire:
    """Shared by all workers. It takes no lock, which a killed process would never give back."""

    def __init__(self):
        self._boundary, self._signal, self._victim = (
            multiprocessing.RawValue("i", -1) for _ in range(3)
        )

    def arm(self, boundary, number):
        """The next worker to reach the boundary sends itself this signal."""
        self._victim.value, self._signal.value = 0, number
        self._boundary.value = BOUNDARIES.index(boundary)

    def victim(self):
        return self._victim.value

    def around(self, function, before=None, after=None):
        def wired(*arguments, **options):
            self._cross(before)
            result = function(*arguments, **options)
            self._cross(after)
            return result

        return wired

    def _cross(self, boundary):
        if boundary and self._boundary.value == BOUNDARIES.index(boundary):
            number = self._signal.value
            self._boundary.value, self._victim.value = -1, os.getpid()
            signal.raise_signal(number)


def main(environment, log, tripwire, sabotage, seed):
    with log.open("ab") as output:
        os.dup2(output.fileno(), sys.stderr.fileno())
    logs.configure(environment)
    if sabotage == "lookup":
        SlackAdapter.look_up = _always_absent
    if sabotage == "claim":
        claim.screen = _no_conditions
        history.peek = _before_any_claim(history.peek)
    SlackAdapter.look_up = tripwire.around(SlackAdapter.look_up, after="after a look-up")

    try:
        with running(open_service(environment), serves_metrics=False) as pipeline:
            for stage in STAGES:
                actor = getattr(pipeline, stage)
                actor.fn = tripwire.around(actor.fn, f"before {stage}", f"after {stage}")
            publish = tripwire.around(pipeline.broker.enqueue, after="after publishing")
            share = 1 if sabotage == "claim" else REPEATED_SHARE
            pipeline.broker.enqueue = _repeating(publish, share, random.Random(seed))
            multiprocessing.parent_process().join()
    except Unavailable:
        sys.exit(COULD_NOT_START)


def _repeating(publish, share, dice):
    def publish_once_or_twice(message):
        if dice.random() < share:
            publish(message)
        return publish(message)

    return publish_once_or_twice


def _always_absent(adapter, destination, doubts, now, timeout):
    return {doubt.attempt: Absent() for doubt in doubts}


def _no_conditions(change, items, adapters):
    """Claims whatever the ticket, and whether or not another worker has."""
    ids = sorted(item.delivery_id for item in items)
    routed = (
        (one, adapters.reach(one.channel, one.tenant, change.notice_of(one).recipient))
        for one in change.among(ids, Status.QUEUED) + change.among(ids, Status.SENDING)
    )
    return [(delivery, route) for delivery, route in routed if isinstance(route, Route)]


def _before_any_claim(peek):
    """Both copies of an item pass the gate, as they do when two workers race."""

    def stale_peek(ids):
        return [
            one._replace(delivery=one.delivery._replace(status=Status.QUEUED))
            if one.delivery.status is Status.SENDING
            else one
            for one in peek(ids)
        ]

    return stale_peek
