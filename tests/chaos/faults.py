"""What is done to the workers, the servers and the clocks, and in what order."""

from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from signal import SIGKILL, SIGSTOP
from typing import NamedTuple

from handbell.standins.faults import Drop, Hang

from .records import message_in
from .worker import BOUNDARIES, MAIL_BOUNDARIES, WINDOW_BOUNDARIES

LONGEST_STEP_SECONDS = 3600
MAILS_WITHOUT_A_BROKER = 20


class Fault(NamedTuple):
    name: str
    weight: int
    inject: Callable
    is_slow: bool = True  # It takes seconds, or keeps a worker away for that long.


def _at_random(number, run):
    run.wait(run.providers.are_in_a_call, "a provider call", feeding=True)
    run.idle(run.dice.uniform(0, 0.1))
    run.wait(lambda: run.fleet.strike(number), "a worker to be awake")
    run.strikes += 1


def _at(boundary, number, run):
    run.fleet.tripwire.arm(boundary, number)
    run.wait(run.fleet.tripwire.victim, f"a worker to be {boundary}", feeding=True)
    run.strikes += 1


def _database_outage(run):
    with _away(run.database, run):
        run.idle(run.dice.uniform(0.2, 1.5))


def _broker_outage(run, **how_it_comes_back):
    """The broker stays away until half of the mails that were asked for meanwhile have arrived."""
    run.wait(run.fleet.has_one_at_work, "a worker to be at work")  # None starts without a broker.
    with _away(run.broker, run, **how_it_comes_back):
        seen = len(run.relay.mails)
        fresh = run.traffic.ask_for_mails(MAILS_WITHOUT_A_BROKER)

        def arrived():
            return len(fresh.intersection(map(message_in, run.relay.mails[seen:])))

        run.idle(run.dice.uniform(0.2, 1.5))
        run.wait(lambda: arrived() >= len(fresh) / 2, "mail to go on without the broker")
        run.mailed_without_a_broker += arrived()


@contextmanager
def _away(server, run, **how_it_comes_back):
    run.wait(run.providers.are_in_a_call, "a provider call", feeding=True)
    with run.progress.excused():
        server.kill()
        yield
        server.start(**how_it_comes_back)


def _silence(relay, run):
    """Of the open connections, and half the time also of those that are made for a while."""
    with run.resuming("a silence"):
        if run.dice.random() < 0.5:
            getattr(run, relay).silence()
            return
        with run.progress.excused(), getattr(run, relay).silencing_everything():
            run.idle(run.dice.uniform(0.5, 3), feeding=True)


def _standby(run):
    astray = run.to_database.leading_to(run.standby.port)
    with run.resuming("a standby"), run.progress.excused(), astray:
        run.idle(run.dice.uniform(0.5, 2), feeding=True)


def _alarm(run):
    with run.resuming("an alarm"), run.progress.excused(), run.broker.alarm():
        run.idle(run.dice.uniform(0.5, 2), feeding=True)


def _step_during_a_call(whose, direction, run):
    clock = _once_right(whose, run)
    _next_post_meets(Hang(stored=False), run)
    clock.step(direction * _size_of_a_step(run))
    # The post lands late in its call, when a hasty look-up would have found nothing.
    run.idle(0.8 * run.call_timeout)
    run.providers.release()
    clock.put_right_in(run.dice.uniform(0, 4))


def _step_during_a_lost_answer(whose, direction, run):
    clock = _once_right(whose, run)
    clock.step(direction * _size_of_a_step(run))
    run.idle(0.1, feeding=True)  # So that the post is also claimed by the wrong time.
    _next_post_meets(Drop(stored=True), run)
    clock.put_right_in(run.dice.choice([0, run.dice.uniform(0, 4)]))


def _once_right(whose, run):
    clock = getattr(run.clocks, whose)
    run.wait(lambda: clock.is_right, "a clock to be put right")
    return clock


def _size_of_a_step(run):
    return run.dice.choice([run.dice.uniform(5, 600), run.dice.uniform(600, LONGEST_STEP_SECONDS)])


def _next_post_meets(fault, run):
    run.providers.next_post_meets = fault
    run.wait(lambda: not run.providers.next_post_meets, "a post", feeding=True)


def _steps_of(whose, name):
    return [
        Fault(f"{name} steps {way} {when}", 1, partial(inject, whose, direction))
        for way, direction in (("ahead", 1), ("back", -1))
        for when, inject in (
            ("in a call", _step_during_a_call),
            ("in a lost answer", _step_during_a_lost_answer),
        )
    ]


def _kill(where, weight, is_slow):
    return Fault(f"kill -9 {where}", weight, partial(_at, where, SIGKILL), is_slow)


OF_WORKERS = [
    Fault("kill -9 at a random moment", 30, partial(_at_random, SIGKILL), is_slow=False),
    *(_kill(where, 4, is_slow=where == "after a look-up") for where in BOUNDARIES),
    Fault("frozen past its lease, at a random moment", 5, partial(_at_random, SIGSTOP)),
    *(
        Fault(f"frozen past its lease, {where}", 2, partial(_at, where, SIGSTOP))
        for where in ("before send", "before settle")
    ),
]
OF_MAILING_WORKERS = [
    *(_kill(where, 3, is_slow=False) for where in MAIL_BOUNDARIES),
    Fault("frozen past its lease, before the dot", 2, partial(_at, "before the dot", SIGSTOP)),
]
OF_CLOSING_WORKERS = [
    *(_kill(where, 4, is_slow=True) for where in WINDOW_BOUNDARIES),
    Fault(
        "frozen, with a digest half stored", 2, partial(_at, "with a digest half stored", SIGSTOP)
    ),
]
OF_SERVERS = [
    Fault("kill -9 of the database", 5, _database_outage),
    Fault("kill -9 of the broker", 2, _broker_outage),
    Fault("the broker comes back empty", 2, partial(_broker_outage, empty=True)),
    Fault("connections to the database go silent", 4, partial(_silence, "to_database")),
    Fault("connections to the broker go silent", 4, partial(_silence, "to_broker")),
    Fault("the database's address leads to a standby", 2, _standby),
    Fault("a memory alarm in the broker", 2, _alarm),
]
OF_CLOCKS = {
    "servers": _steps_of("database", "database's clock") + _steps_of("workers", "workers' clock"),
    "embedded": _steps_of("workers", "the clock"),
}


def kinds_on(back_end, leave_out=(), has_mail=True, has_digests=True):
    kinds = OF_WORKERS + (OF_SERVERS if back_end == "servers" else [])
    kinds += OF_MAILING_WORKERS if has_mail else []
    kinds += OF_CLOSING_WORKERS if has_digests else []
    return kinds if "clocks" in leave_out else kinds + OF_CLOCKS[back_end]


def schedule(kinds, how_many, dice, slow_density=1):
    """Every kind once, if there is room for that, and the rest by weight."""
    chosen = dice.sample(kinds, min(how_many, len(kinds)))
    weights = [kind.weight * (slow_density if kind.is_slow else 1) for kind in kinds]
    chosen += dice.choices(kinds, weights, k=how_many - len(chosen))
    dice.shuffle(chosen)
    return chosen
