"""Heavy input, at full size and at a tenth of it, to show how time and memory grow."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from bench.checkout import OWN_DATA, SHARED_WORDS, STREAMS, Feature
from bench.lab import Lab
from bench.limits import bulk, keyless, migration, streams, templates
from bench.limits.caps import Trial

GROUP = "limits"


class Pair(NamedTuple):
    tenth: Trial
    full: Trial


class Limit(NamedTuple):
    name: str
    trial: Callable[[Lab, float], Trial]  # It is given the share of the full size.
    needs: Feature | None = None

    def run(self, lab: Lab) -> Pair:
        return Pair(self.trial(lab, lab.scale / 10), self.trial(lab, lab.scale))


LIMITS = (
    Limit("template-loop", templates.loop),
    Limit("template-join", templates.join),
    Limit("template-loop-each", partial(templates.loop, people=1000), needs=OWN_DATA),
    Limit("template-join-each", partial(templates.join, people=1000), needs=OWN_DATA),
    Limit("forms", keyless.forms),
    Limit("header", keyless.header),
    Limit("uploads", keyless.uploads),
    Limit("streams", streams.streams, needs=STREAMS),
    Limit("supersede", bulk.supersede),
    Limit("supersede-by-one", bulk.supersede_by_one),
    Limit("expire", bulk.expire),
    Limit("resolve", bulk.resolve),
    Limit("resolve-embedded", partial(bulk.resolve, embedded=True)),
    Limit("migrate", migration.migrate, needs=SHARED_WORDS),
    Limit("migrate-embedded", partial(migration.migrate, embedded=True), needs=SHARED_WORDS),
)


def chosen(names: Collection[str]) -> list[Limit]:
    """All, if none is named."""
    return [limit for limit in LIMITS if not names or GROUP in names or limit.name in names]
