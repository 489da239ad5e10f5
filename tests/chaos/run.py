"""One run on one back end: traffic and faults, a calm in which to recover, and the verdict."""

import time
from collections import Counter
from contextlib import ExitStack
from random import Random

from storage import database

from ..support.servers import start_postgres, start_rabbitmq
from ..support.site import Site
from . import faults
from .fleet import Fleet
from .judge import judge
from .providers import Providers
from .traffic import Traffic

# The defaults in miniature, so that a crash is put right in seconds.
TIMES = {
    "call_timeout_seconds": 1.5,
    "lease_seconds": 3,
    "lookup_delay_seconds": 1,
    "sweep_seconds": 0.5,
}
FREEZE_SECONDS = 5.5  # Long enough for another worker to find it absent, and send it.
ROOM_INTERVAL_SECONDS = 0.02
PATIENCE_SECONDS = 120
LAST_FEW = 50
_UNFINISHED = """
    SELECT count(*) FROM deliveries WHERE status IN ('queued', 'sending', 'sent', 'ambiguous')
    AND NOT (status = 'ambiguous' AND channel = 'text')
"""


class Stalled(Exception):
    pass


class Run:
    def __init__(self, options, back_end, is_paced, folder):
        self.options, self.back_end, self.is_paced = options, back_end, is_paced
        self.dice = self._dice("timing")
        kinds = faults.OF_WORKERS + (faults.OF_SERVERS if back_end == "servers" else [])
        self.schedule = faults.schedule(kinds, options.faults, self._dice("faults"))
        self.injected = Counter({kind.name: 0 for kind in kinds})
        self._folder = folder

    def carry_out(self):
        stalls = []
        with ExitStack() as stack:
            site = self._set_up(stack)
            with self.fleet:
                try:
                    self._storm()
                    self._calm()
                except Stalled as stall:
                    stalls.append(str(stall))
            verdict = judge(site, self.traffic.asked)
            exits = [*self.fleet.crashes, self.callbacks.poll()]
        crashes = [f"exit status {status}" for status in exits if status is not None]
        verdict.violations.update({"processes that ended unasked": crashes, "stalls": stalls})
        return verdict

    def wait(self, condition, what, feeding=False):
        """With `feeding`, traffic trickles on meanwhile: some faults need work to strike at."""
        fed_at = began = time.monotonic()
        while not condition():
            if time.monotonic() > began + PATIENCE_SECONDS:
                raise Stalled(f"waited {PATIENCE_SECONDS} s in vain for {what}")
            if feeding and time.monotonic() > fed_at + 0.25 and self.traffic.is_all_accepted():
                self.traffic.raise_to(len(self.traffic.asked) + 4)
                fed_at = time.monotonic()
            self.fleet.tend()
            time.sleep(0.01)

    def idle(self, seconds):
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > until, "time to pass")

    def _set_up(self, stack):
        urls = ()
        if self.back_end == "servers":
            self.database = stack.enter_context(start_postgres())
            self.broker = stack.enter_context(start_rabbitmq())
            # The default virtual host is the one that an emptied broker still has.
            urls = (self.database.new_database(), self.broker.url)
        site = stack.enter_context(Site(self._folder, *urls))
        pace = {"room_interval_seconds": ROOM_INTERVAL_SECONDS, "posts_per_minute": 100_000}
        site.configure(
            delivery={**TIMES, "concurrency": self.options.concurrency},
            http={"public_url": site.http_url},
            channels={"hq": pace if self.is_paced else {}},
        )
        self.traffic = stack.enter_context(Traffic(site, self._dice("traffic")))
        self.callbacks = site.spawn("handbell", "serve", ready="serving HTTP")
        self.providers = Providers(site, self._dice("providers"))
        size, sabotage = self.options.workers, self.options.sabotage
        self.fleet = Fleet(site, size, FREEZE_SECONDS, sabotage, self._dice("workers"))
        return site

    def _storm(self):
        """Each fault meets its own share of the traffic."""
        share = self.options.deliveries / (len(self.schedule) + 1)
        for number, fault in enumerate(self.schedule, start=1):
            self.wait(self.traffic.is_all_accepted, "intake")
            self.traffic.raise_to(number * share)
            fault.inject(self)
            self.injected[fault.name] += 1
            self.idle(self.dice.uniform(0, 0.3))
        self.traffic.raise_to(self.options.deliveries)
        self.wait(self.traffic.is_all_accepted, "intake")

    def _calm(self):
        """Waits for as long as the backlog shrinks. The providers misbehave almost to its end."""
        left = self._unfinished()
        while left:
            # A look-up needs a read with no fault in it, which chance can deny for any time.
            if left < LAST_FEW:
                self.providers.heal()
            self.wait(lambda was=left: self._unfinished() < was, f"the last {left} deliveries")
            left = self._unfinished()
        # What a frozen worker does on waking must be in the record too.
        self.wait(self.fleet.is_awake, "frozen workers to wake")
        self.idle(TIMES["call_timeout_seconds"])

    def _unfinished(self):
        self.idle(0.1)
        return database.rows(_UNFINISHED)[0][0]

    def _dice(self, purpose):
        return Random(f"{self.options.seed} {self.back_end} {purpose}")
