"""One run on one back end: traffic and faults, a calm in which to recover, and the verdict."""

import gc
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from random import Random
from urllib.parse import urlsplit

from storage.batching import batches
from storage.engine import database

from ..support.relay import Relay
from ..support.servers import start_postgres, start_rabbitmq
from ..support.site import Site
from . import doomed, faults, timed_sabotage
from .clocks import Clocks
from .fleet import Fleet
from .judge import judge
from .memory import Memory
from .progress import Progress
from .providers import Providers
from .relay import FaultyRelay
from .timed import Timed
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
DATABASE_DEADLINES = "connect_timeout=1"
BROKER_DEADLINES = "stack_timeout=1.5&heartbeat=1"
RESUME_SECONDS = 45
REPORT_SECONDS = 60
_UNFINISHED = f"""
    SELECT count(*) FROM (
        SELECT notice_id FROM deliveries WHERE status IN ('queued', 'sending') UNION ALL
        SELECT notice_id FROM deliveries WHERE status = 'ambiguous' AND channel IN ('hq', 'slack')
        UNION ALL SELECT notice_id FROM deliveries WHERE status = 'sent' AND channel = 'text'
    ) AS open
    WHERE (SELECT substr(name, 1, {len(doomed.PREFIX)}) FROM notices WHERE id = notice_id)
          <> '{doomed.PREFIX}'
"""


class WaitedInVain(Exception):
    pass


class Run:
    call_timeout = TIMES["call_timeout_seconds"]

    def __init__(self, options, back_end, is_paced, folder):
        self.options, self.back_end, self.is_paced = options, back_end, is_paced
        self.dice = self._dice("timing")
        kinds = faults.kinds_on(back_end, options.leave_out, options.mails > 0, options.timed > 0)
        self.schedule = faults.schedule(
            kinds, options.faults, self._dice("faults"), options.slow_density
        )
        self.injected = Counter({kind.name: 0 for kind in kinds})
        self.seconds_taken = Counter()  # By the faults of each kind, and by the other parts.
        self.memory = Memory()
        self._is_stormy = True
        self.strikes = 0  # Kills and freezes of workers.
        self.mailed_without_a_broker = 0
        self._folder = folder
        self._not_resumed = []
        self._slowest_resumption = 0

    def carry_out(self):
        vain_waits = []
        with ExitStack() as stack:
            site = self._set_up(stack)
            with self.fleet:
                try:
                    self._storm()
                    with self._timing("the calm"):
                        self._calm()
                except WaitedInVain as wait:
                    vain_waits.append(str(wait))
            self.relay.hang_up()  # Where it has stalled, it now reads what had been written.
            calls_struck = self.strikes * self.options.concurrency
            # What came in while the clock was ahead shows in an inbox only from that time on.
            self.clocks.database.step(faults.LONGEST_STEP_SECONDS)
            with self._timing("the judge"):
                verdict = judge(site, self.relay, self.traffic, self.timed, calls_struck)
        verdict.figures["mails sent while the broker was away"] = self.mailed_without_a_broker
        verdict.figures["longest wait of a flow, in seconds"] = round(self.progress.longest_wait)
        verdict.figures["slowest resumption, in seconds"] = round(self._slowest_resumption)
        verdict.violations.update(
            {
                "stalls of healthy traffic": self.progress.stalls,
                "workers that did not resume": self._not_resumed,
                "processes that ended unasked": [f"exit status {n}" for n in self.fleet.crashes],
                "processes whose memory grows": [
                    name for name, its in self.memory.courses().items() if its.verdict == "grows"
                ],
                "waits in vain": vain_waits,
            }
        )
        return verdict

    @contextmanager
    def resuming(self, trouble):
        """After the block, the very same workers must do every job again. None is killed first."""
        self.wait(self.fleet.is_at_work, "every worker to be at work")
        self.wait(self.providers.are_in_a_call, "a provider call", feeding=True)
        yield
        ended = time.monotonic()
        self.wait(
            lambda: not self.fleet.undone_since(ended) or time.monotonic() > ended + RESUME_SECONDS,
            "the workers to resume",
            feeding=True,
        )
        self._slowest_resumption = max(self._slowest_resumption, time.monotonic() - ended)
        if undone := self.fleet.undone_since(ended):
            self._not_resumed.append(f"{RESUME_SECONDS} s after {trouble}: {', '.join(undone)}")

    def wait(self, condition, what, feeding=False):
        """With `feeding`, traffic trickles on meanwhile: some faults need work to strike at."""
        fed_at = began = time.monotonic()
        while not condition():
            if time.monotonic() > began + PATIENCE_SECONDS:
                raise WaitedInVain(f"waited {PATIENCE_SECONDS} s in vain for {what}")
            if feeding and time.monotonic() > fed_at + 0.25 and self.traffic.is_all_accepted():
                self.traffic.trickle()
                if self.options.timed:
                    self.timed.trickle()
                fed_at = time.monotonic()
            self.fleet.tend()
            self.clocks.tend()
            self.progress.tend()
            self.timed.tend()
            if self._is_stormy:  # A process at rest would look flat whatever it does at work.
                self.memory.tend(self.fleet.process_ids)
            time.sleep(0.01)

    def idle(self, seconds, feeding=False):
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > until, "time to pass", feeding)

    def _set_up(self, stack):
        timed_sabotage.apply(self.options.sabotage)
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
        self.relay = stack.enter_context(
            FaultyRelay(self._dice("relay"), self.options.provider_density)
        )
        has_doomed, has_mail = "doomed" not in self.options.leave_out, self.options.mails > 0
        if has_mail:
            table = {**self.relay.table(), "call_timeout_seconds": self.call_timeout}
            site.configure(channels={"email": table})
        self.traffic = stack.enter_context(
            Traffic(site, self._dice("traffic"), has_doomed, has_mail)
        )
        self.timed = stack.enter_context(Timed(self.traffic, self._dice("timed")))
        self.progress = Progress(site, self.relay, self.traffic, self.options.stall_seconds)
        self.clocks = Clocks(site)
        self.providers = Providers(site, self._dice("providers"), self.options.provider_density)
        doomed.brief_the_stand_ins(site)
        self.fleet = Fleet(
            site,
            site.environment | (self._put_relays_between(stack, *urls) if urls else {}),
            self.clocks.host_offset,
            self.options,
            FREEZE_SECONDS,
            self._dice("workers"),
        )
        return site

    def _put_relays_between(self, stack, database_url, broker_url):
        """Returns the workers' variables. The harness itself goes straight to the servers."""
        self.standby = stack.enter_context(start_postgres())
        self.standby.new_database(urlsplit(database_url).path[1:])
        self.standby.become_a_standby()
        self.to_database = stack.enter_context(Relay(database_url))
        self.to_broker = stack.enter_context(Relay(broker_url))
        return {
            "HANDBELL_DATABASE_URL": f"{self.to_database.url}?{DATABASE_DEADLINES}",
            "HANDBELL_BROKER_URL": f"{self.to_broker.url}?{BROKER_DEADLINES}",
        }

    def _storm(self):
        """Each fault meets its own share of the traffic."""
        began = reported_at = time.monotonic()
        for number, fault in enumerate(self.schedule, start=1):
            with self._timing("intake"):
                self.wait(self.traffic.is_all_accepted, "intake")
            self._raise_traffic_to(number / (len(self.schedule) + 1))
            with self._timing(fault.name):
                fault.inject(self)
            self.injected[fault.name] += 1
            with self._timing("pauses"):
                self.idle(self.dice.uniform(0, self.options.pause))
            # The records only grow. To search them all for garbage would halt the stand-ins.
            gc.collect()
            gc.freeze()
            if time.monotonic() > reported_at + REPORT_SECONDS:
                reported_at = time.monotonic()
                print(
                    f"  {reported_at - began:.0f} s: {number:,} faults, "
                    f"{len(self.traffic.asked):,} messages asked for, "
                    f"{self.progress.waiting():,} not arrived, {len(self.progress.stalls)} stalls",
                    flush=True,
                )
        self._raise_traffic_to(1)
        self.wait(lambda: self.traffic.is_all_accepted() and self.timed.is_done(), "intake")

    def _raise_traffic_to(self, share):
        self.traffic.raise_to(share * self.options.deliveries, share * self.options.mails)
        self.timed.raise_to(share * self.options.timed)

    def _calm(self):
        self._is_stormy = False
        self.wait(self.clocks.are_right, "the clocks to be put right")
        self._drain()
        # What a frozen worker does on waking must be in the record too.
        self.wait(self.fleet.is_awake, "frozen workers to wake")
        self.idle(self.call_timeout)
        if not self.progress.stalled_flows:
            self._drain()  # It may have lifted a doubt, so that a mail is due again.

    def _drain(self):
        """Waits while the backlog shrinks. The providers misbehave almost to its end."""
        left = self._unfinished()
        while left:
            # A look-up needs a read with no fault in it, which chance can deny for any time.
            if left < LAST_FEW:
                self.providers.heal()
                self.relay.heal()
            if not self._shrinks_from(left):
                break
            left = self._unfinished()

    def _shrinks_from(self, left):
        """Once a flow has stalled, the rest get only a moment more."""
        moment_ends = time.monotonic() + TIMES["lease_seconds"]

        def has_stalled():
            return self.progress.stalled_flows and time.monotonic() > moment_ends

        self.wait(lambda: self._unfinished() < left or has_stalled(), f"the last {left} deliveries")
        return not has_stalled()

    def _unfinished(self):
        self.idle(
            max(0.1, len(self.traffic.asked) / 200_000)
        )  # The count costs more in a long run.
        return database.rows(_UNFINISHED)[0][0] + len(batches.being_withdrawn())

    @contextmanager
    def _timing(self, part):
        began = time.monotonic()
        yield
        self.seconds_taken[part] += time.monotonic() - began

    def _dice(self, purpose):
        return Random(f"{self.options.seed} {self.back_end} {purpose}")
