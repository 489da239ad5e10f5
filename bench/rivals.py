"""One round of throughput for each peer, with the settings that served it best."""

from collections.abc import Sequence
from typing import NamedTuple

from bench.installation import Command
from bench.lab import Lab, alerts
from bench.measures import RATE, REQUESTS, Figures


class Peer(NamedTuple):
    module: str
    workers: Sequence[Command] = ()
    ready: str = ""  # What each command logs,
    times: int = 1  # and how often, once it can work.


def celery(module: str, *options: str) -> Command:
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return ("celery", "-A", f"bench.peers.{module}", "worker", *quiet, *options)


# Two solo workers spend the least on a task: prefork adds a parent, and threads add nothing.
CELERY = Peer(
    "celery_apprise",
    [celery("celery_apprise", "--pool=solo", "--prefetch-multiplier=64")] * 2,
    "[queues]",
)
DRAMATIQ = Peer(
    "dramatiq_sdk",
    [("dramatiq", "bench.peers.dramatiq_sdk", "--processes=2", "--threads=8")],
    "Worker process is ready",
    times=2,
)
LOOP = Peer("sdk_loop")


def throughput(lab: Lab, peer: Peer) -> Figures:
    publisher = ("python", "-m", f"bench.peers.{peer.module}")
    with lab.round() as round:
        for command in peer.workers:
            round.start(command, peer.ready, peer.times)
        round.warm_up(publisher)
        return {RATE: round.rate_of(publisher, alerts(lab.sized(REQUESTS)))}
