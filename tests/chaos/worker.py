"""A worker process as `handbell run` starts it, with tripwires between its stages."""

import logging
import multiprocessing
import os
import random
import signal
import sys
import time

import dramatiq

from actors import claim
from actors.runtime import logs
from actors.service import open_service
from actors.worker import running
from channels.mail.adapter import SmtpAdapter
from channels.mail.smtp import Session
from channels.slack.adapter import SlackAdapter
from channels.timed_socket import TimedSocket
from handbell import cli
from notices.channel import BROKER_QUEUES
from notices.errors import Unavailable
from notices.outcome import Absent, Kind, Outcome
from notices.routing import Route
from notices.status import Status
from reconcile.digests import Closer
from storage import intake
from storage.engine.watchdog import Watchdog
from storage.reads import history

from . import clocks, timed_sabotage

STAGES = ("dispatch", "gate", "claim", "send", "settle")
BOUNDARIES = (
    *(f"{side} {stage}" for stage in STAGES for side in ("before", "after")),
    "after publishing",
    "after a look-up",
)
MAIL_BOUNDARIES = ("before a mail's body", "after a mail's body", "before the dot", "after the dot")
WINDOW_BOUNDARIES = ("as a window closes", "with a digest half stored", "after a window's close")
_ALL_BOUNDARIES = BOUNDARIES + MAIL_BOUNDARIES + WINDOW_BOUNDARIES
SABOTAGES = ("lookup", "claim", "texts", "deadline", "dot", *timed_sabotage.NAMES)
JOBS = (
    "send",
    "dispatch mail",
    *(f"{verb} {queue}" for verb in ("dispatch", "consume") for queue in BROKER_QUEUES),
)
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
        self._boundary.value = _ALL_BOUNDARIES.index(boundary)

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
        if boundary and self._boundary.value == _ALL_BOUNDARIES.index(boundary):
            number = self._signal.value
            self._boundary.value, self._victim.value = -1, os.getpid()
            signal.raise_signal(number)


class Signs(dramatiq.Middleware):
    """When one worker last began each of its jobs that it went on to finish."""

    def __init__(self):
        self._began_at = multiprocessing.RawArray("d", len(JOBS))

    def has_any(self):
        return any(self._began_at)

    def not_done_since(self, moment):
        return [job for job, at in zip(JOBS, self._began_at, strict=True) if at <= moment]

    def attach_to(self, pipeline):
        pipeline.broker.add_middleware(self)
        pipeline.dispatch.fn = self._noting(pipeline.dispatch.fn, "dispatch {}")
        pipeline.send.fn = self._noting(pipeline.send.fn, "send")

    def after_process_message(self, broker, message, **outcome):
        if message.queue_name in BROKER_QUEUES:
            self._began_at[JOBS.index(f"consume {message.queue_name}")] = time.monotonic()

    def _noting(self, stage, job):
        def noted(*arguments):
            began_at = time.monotonic()
            result = stage(*arguments)
            self._began_at[JOBS.index(job.format(*arguments))] = began_at
            return result

        return noted


def serve(environment, log, clock_offset):
    """`handbell serve`, for the providers' callbacks."""
    _move_in(log, clock_offset)
    os.environ.clear()
    os.environ.update(environment)
    cli.app(["serve"])


def main(environment, log, clock_offset, tripwire, sabotages, signs, seed):
    _move_in(log, clock_offset)
    logs.configure(environment)
    if "lookup" in sabotages:
        SlackAdapter.look_up = _always_absent
    if "claim" in sabotages:
        claim.screen = _no_conditions
        history.peek = _before_any_claim(history.peek)
    if "deadline" in sabotages:
        Watchdog.watch = lambda watchdog, connection: None
    if "dot" in sabotages:
        SmtpAdapter.send = _mistaking_the_dot(SmtpAdapter.send)
    SlackAdapter.look_up = tripwire.around(SlackAdapter.look_up, after="after a look-up")
    timed_sabotage.apply(sabotages)
    _wire_mail(tripwire)
    _wire_windows(tripwire)

    try:
        with running(open_service(environment), serves_metrics=False) as pipeline:
            for stage in STAGES:
                actor = getattr(pipeline, stage)
                actor.fn = tripwire.around(actor.fn, f"before {stage}", f"after {stage}")
            publish = tripwire.around(pipeline.broker.enqueue, after="after publishing")
            if "texts" in sabotages:
                publish = _losing_texts(publish)
            share = 1 if "claim" in sabotages else REPEATED_SHARE
            pipeline.broker.enqueue = _repeating(publish, share, random.Random(seed))
            signs.attach_to(pipeline)
            multiprocessing.parent_process().join()
    except Unavailable:
        logging.exception("the worker could not start")
        sys.exit(COULD_NOT_START)


def _move_in(log, clock_offset):
    with log.open("ab") as output:
        os.dup2(output.fileno(), sys.stderr.fileno())
    clocks.follow(clock_offset)


def _wire_mail(tripwire):
    Session.write_mail = tripwire.around(
        Session.write_mail, "before a mail's body", "after a mail's body"
    )
    write = TimedSocket.write
    write_the_dot = tripwire.around(write, "before the dot", "after the dot")

    def wired(link, data, *rest):
        return (write_the_dot if data == b".\r\n" else write)(link, data, *rest)

    TimedSocket.write = wired


def _wire_windows(tripwire):
    Closer._settle = tripwire.around(Closer._settle, before="as a window closes")
    intake.add_digest = tripwire.around(intake.add_digest, after="with a digest half stored")
    Closer._close = tripwire.around(Closer._close, after="after a window's close")


def _mistaking_the_dot(send):
    """Tries again after the dot, and doubts before it."""
    opposite = {Kind.UNKNOWN: Kind.RETRY, Kind.RETRY: Kind.UNKNOWN}

    def mistaken(adapter, attempt):
        outcome = send(adapter, attempt)
        return (
            Outcome(opposite[outcome.kind], outcome.code) if outcome.kind in opposite else outcome
        )

    return mistaken


def _losing_texts(publish):
    return lambda message: message if message.queue_name == "text" else publish(message)


def _repeating(publish, share, dice):
    def publish_once_or_twice(message):
        if dice.random() < share:
            publish(message)
        return publish(message)

    return publish_once_or_twice


def _always_absent(adapter, destination, doubts, now, timeout):
    return {doubt.attempt: Absent() for doubt in doubts}


def _no_conditions(change, routes, setups):
    """Claims whatever the ticket, and whether or not another worker has."""
    by_id = {item.delivery_id: route for item, route in routes.items() if isinstance(route, Route)}
    ids = sorted(by_id)
    found = change.among(ids, Status.QUEUED) + change.among(ids, Status.SENDING)
    return [(delivery, by_id[delivery.id]) for delivery in found]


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
