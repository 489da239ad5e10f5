"""What is done to the workers and the servers, and in what order."""

from collections.abc import Callable
from functools import partial
from signal import SIGKILL, SIGSTOP
from typing import NamedTuple

from .worker import BOUNDARIES


class Fault(NamedTuple):
    name: str
    weight: int
    inject: Callable


def _at_random(number, run):
    run.wait(run.providers.are_in_a_call, "a provider call", feeding=True)
    run.idle(run.dice.uniform(0, 0.1))
    run.wait(lambda: run.fleet.strike(number), "a worker to be awake")


def _at(boundary, number, run):
    run.fleet.tripwire.arm(boundary, number)
    run.wait(run.fleet.tripwire.victim, f"a worker to be {boundary}", feeding=True)


def _outage(server, run, **how_it_comes_back):
    run.wait(run.providers.are_in_a_call, "a provider call", feeding=True)
    getattr(run, server).kill()
    run.idle(run.dice.uniform(0.2, 1.5))
    getattr(run, server).start(**how_it_comes_back)


OF_WORKERS = [
    Fault("kill -9 at a random moment", 30, partial(_at_random, SIGKILL)),
    *(Fault(f"kill -9 {where}", 4, partial(_at, where, SIGKILL)) for where in BOUNDARIES),
    Fault("frozen past its lease, at a random moment", 5, partial(_at_random, SIGSTOP)),
    *(
        Fault(f"frozen past its lease, {where}", 2, partial(_at, where, SIGSTOP))
        for where in ("before send", "before settle")
    ),
]
OF_SERVERS = [
    Fault("kill -9 of the database", 5, partial(_outage, "database")),
    Fault("kill -9 of the broker", 2, partial(_outage, "broker")),
    Fault("the broker comes back empty", 2, partial(_outage, "broker", empty=True)),
]


def schedule(kinds, how_many, dice):
    """Every kind once, if there is room for that, and the rest by weight."""
    chosen = dice.sample(kinds, min(how_many, len(kinds)))
    chosen += dice.choices(kinds, [kind.weight for kind in kinds], k=how_many - len(chosen))
    dice.shuffle(chosen)
    return chosen
