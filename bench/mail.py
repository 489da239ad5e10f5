"""A personal mail for each row of a CSV file, from the command's start to the last accepted."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from bench import letter
from bench.installation import Command
from bench.lab import WARM_UP_MESSAGES, Lab, Round, cpu_seconds, megabytes
from bench.measures import Figures, start_workers
from bench.relay import Relay
from bench.rivals import Peer, celery

ROWS = 100_000
CONCURRENCY = 128
CELERY = Peer(
    "celery_mail",
    [celery("celery_mail", "--pool=solo", "--prefetch-multiplier=64")] * 2,
    "[queues]",
)
LOOP = Peer("smtplib_loop")

_RENEWAL = {
    "channels": ["email"],
    "title": letter.as_template(letter.SUBJECT),
    "body": letter.as_template(letter.TEXT),
    "html": letter.as_template(letter.HTML),
}
_BROADCAST = ("handbell", "broadcast", "--batch", "renewals", "--yes", "renewal")


def broadcast(lab: Lab, share: float = 1) -> Figures:
    rows = lab.sized(int(ROWS * share))
    with _round(lab) as (round, relay):
        round.site.configure(types={"renewal": _RENEWAL})
        start_workers(round, CONCURRENCY)
        return _warm_and_measure(round, relay, _BROADCAST, rows)


def by_peer(lab: Lab, peer: Peer) -> Figures:
    with _round(lab) as (round, relay):
        for command in peer.workers:
            round.start(command, peer.ready, peer.times)
        publisher = ("python", "-m", f"bench.peers.{peer.module}")
        return _warm_and_measure(round, relay, publisher, lab.sized(ROWS))


@contextmanager
def _round(lab: Lab) -> Iterator[tuple[Round, Relay]]:
    with lab.round() as round, Relay() as relay:
        round.provider = relay
        round.site.configure_mail(relay.port)
        yield round, relay


def _warm_and_measure(round: Round, relay: Relay, publisher: Command, rows: int) -> Figures:
    _measure(round, relay, publisher, range(rows, rows + WARM_UP_MESSAGES))
    relay.forget()
    return _measure(round, relay, publisher, range(rows))


def _measure(round: Round, relay: Relay, publisher: Command, numbers: range) -> Figures:
    file = round.site.folder / "members.csv"
    letter.write_members(file, numbers)
    expected = [f"{one['email']} {letter.SUBJECT.format_map(one)}" for one in letter.members(file)]
    sizes = [0.0]

    def note_sizes() -> None:
        sizes.extend(map(megabytes, round.workers))

    before, command_before = _cpu_seconds(round, relay), _of_ended_commands()
    fed = round.run((*publisher, file), note_sizes)
    used = {"command": _of_ended_commands() - command_before}
    round.expect(expected, note_sizes)
    used |= {part: now - before[part] for part, now in _cpu_seconds(round, relay).items()}
    figures = {
        "mails a second": relay.rate(fed.started_at),
        "MB, peak of the command": fed.peak_mb,
        "MB, peak of a worker": max(sizes),
        **{f"processor µs a mail, {part}": 1e6 * used[part] / len(numbers) for part in used},
    }
    return {name: value for name, value in figures.items() if value > 0}


def _cpu_seconds(round: Round, relay: Relay) -> dict[str, float]:
    return {
        "workers": sum(map(cpu_seconds, round.workers)),
        "PostgreSQL for workers": sum(map(cpu_seconds, round.backends())),
        "relay": relay.cpu_seconds,
    }


def _of_ended_commands() -> float:
    times = os.times()
    return times.children_user + times.children_system
