"""Every row of every measure, and what it is compared with."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from bench import limits, mail, measures, people, posting, reads, rivals, timing, webhooks
from bench.checkout import PEOPLE, TIMING, WEBHOOKS, Feature
from bench.lab import Lab
from bench.measures import Figures


class Case(NamedTuple):
    measure: str
    name: str
    run: Callable[[Lab], Figures]
    baseline: str | None = None  # The case that its ratios are to.
    is_peer: bool = False  # Then it is the same under any commit.
    needs: Feature | None = None


def _peer(name: str, peer: rivals.Peer, baseline: str | None = None) -> Case:
    return Case("throughput", name, partial(rivals.throughput, peer=peer), baseline, is_peer=True)


def _route(form: str, publishers: int) -> Case:
    run = partial(posting.celery_route, form=form, publishers=publishers)
    return Case("routes", f"{form}-{publishers}", run, is_peer=True)


MAIN = "handbell"
CASES = (
    Case("throughput", MAIN, measures.throughput, "celery"),
    Case("throughput", "embedded", partial(measures.throughput, embedded=True), "celery"),
    _peer("celery", rivals.CELERY),
    _peer("dramatiq", rivals.DRAMATIQ, "celery"),
    _peer("loop", rivals.LOOP, "celery"),
    Case("webhook", "webhook", webhooks.throughput, MAIN, needs=WEBHOOKS),
    Case("http", "post", posting.busy, "route"),
    Case("http", "post-minimal", partial(posting.busy, minimal=True), "route"),
    _route("async", 16)._replace(measure="http", name="route"),
    _route("blocking", 1),
    *(_route(form, publishers) for form in ("sync", "async") for publishers in (2, 8, 16, 40)),
    Case("quiet", "quiet", posting.quiet),
    Case("tenants", "tenants", measures.tenants, MAIN),
    Case("slow", "slow-4", partial(measures.slow_provider, concurrency=4)),
    Case("slow", "slow-32", partial(measures.slow_provider, concurrency=32)),
    Case("latency", "latency", measures.latency),
    Case("backlog", "backlog-10k", partial(measures.backlog, full_size=10_000)),
    Case("backlog", "backlog-100k", partial(measures.backlog, full_size=100_000), "backlog-10k"),
    Case("history", "history", measures.with_history, MAIN),
    Case("reads", "reads", reads.beside_history),
    Case("people", "given", partial(people.texts, to_stored_people=False)),
    Case("people", "stored", partial(people.texts, to_stored_people=True), "given", needs=PEOPLE),
    Case("idle", "idle", measures.idle),
    Case("urgent", "urgent", timing.behind_a_backlog, needs=TIMING),
    Case("mail", "broadcast", mail.broadcast, "mail-celery", needs=TIMING),
    Case("mail", "broadcast-tenth", partial(mail.broadcast, share=0.1), "broadcast", needs=TIMING),
    Case("mail", "mail-celery", partial(mail.by_peer, peer=mail.CELERY), is_peer=True),
    Case("mail", "mail-loop", partial(mail.by_peer, peer=mail.LOOP), "mail-celery", is_peer=True),
    Case("withdraw", "withdraw", timing.withdrawal, needs=TIMING),
    Case(
        "waiting",
        "none-waiting",
        partial(timing.beside_waiting_work, is_any_waiting=False),
        needs=TIMING,
    ),
    Case("waiting", "many-waiting", timing.beside_waiting_work, "none-waiting", needs=TIMING),
)

NAMES = [
    *dict.fromkeys(name for case in CASES for name in (case.measure, case.name)),
    limits.GROUP,
    *(limit.name for limit in limits.LIMITS),
]

LEGEND = """\
throughput  10,000 requests, from the publisher's start to the last post, workers warm:
  handbell    dramatiq actors -p 2, concurrency 16, on PostgreSQL and RabbitMQ
  embedded    handbell run, concurrency 16, on SQLite
  celery      Celery with Apprise, two worker processes, confirms and late acknowledgement
  dramatiq    plain Dramatiq with slack_sdk, likewise
  loop        slack_sdk in a loop in two processes, with no queue
webhook     as handbell, with one webhook for all events
http        10,000 calls of POST /v1/requests from 64 clients, to one process:
  post        handbell serve on PostgreSQL; post-minimal adds Prefer: return=minimal
  route       a FastAPI route that only publishes to Celery with confirms, in its best form
routes      that route's forms, by how many publish at once: blocking-1, sync-2, async-8 and so on
quiet       one such call at a time to handbell serve, 10 ms apart
tenants     as handbell, over 500 tenants' connections of 20 rooms each, at the default paces
slow        a provider that takes 100 ms: slow-4 and slow-32, by concurrency
latency     single requests to a quiet system, up to the provider's call
backlog     draining what was stored during a pause: backlog-10k and backlog-100k
history     as handbell, with a million finished deliveries stored
reads       a scrape and the history pages, with those and 10,000 queued
people      10,000 texts: to numbers in the request (given), or to people among a million (stored)
idle        processor time with nothing to do
urgent      a text behind 100,000 of its tenant's, with a priority and with none
mail        100,000 personal mails from a CSV file, from the command's start to the last accepted:
  broadcast        handbell broadcast --yes; broadcast-tenth has a tenth of the rows
  mail-celery      Celery with Apprise
  mail-loop        smtplib in a loop in two processes, with no queue
withdraw    withdrawing a batch of 100,000 texts that is being sent
waiting     10,000 texts, alone (none-waiting), and after an idle spell beside 10,000 digest windows
            and 100,000 deliveries that wait for quiet hours or a reading (many-waiting)
limits      time and memory under heavy input, at full size and a tenth of it, under caps:
  template-loop, template-join    templates that multiply their data; with -each, for 1,000 people
  forms, header, uploads          calls with no key, beside keyed intake
  streams                         1,000 open streams, beside keyed intake
  supersede, supersede-by-one     10,000 notices, on a PostgreSQL that was never analysed
  expire                          100,000 deliveries, on SQLite
  resolve, resolve-embedded       100,000 deliveries, on PostgreSQL and on SQLite
  migrate, migrate-embedded       a million deliveries of the first release, likewise"""


def chosen(names: Collection[str]) -> list[Case]:
    """All, if none is named."""
    return [case for case in CASES if not names or case.measure in names or case.name in names]
