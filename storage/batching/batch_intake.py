"""Lets requests into their batches, within the transaction that stores them."""

from collections.abc import Sequence

from notices.errors import Code, Conflict
from notices.plan import Plan
from notices.request import Recipient
from notices.routing import Verdict
from notices.validation import quoted
from storage.batching import batch_members, batches
from storage.engine.statement import Statement


def keys_of(plans: Sequence[Plan]) -> set[batches.Key]:
    return {(one.request.tenant, one.request.batch) for one in plans if one.request.batch}


def conflict_now(plan: Plan) -> Conflict | None:
    """What storing it would meet. This takes no lock and stores nothing."""
    return Admission([plan], now=0).conflict(plan)


class Admission:
    """Make it with the batches locked."""

    def __init__(self, plans: Sequence[Plan], now: float) -> None:
        self._now = now
        self._batches = batches.read(keys_of(plans))
        self._hashes: dict[tuple[str, Recipient], str] = {}
        self._notice_ids: dict[tuple[str, str], str] = {}
        self._let_in: set[str] = set()

    def conflict(self, plan: Plan) -> Conflict | None:
        """With its batch as it stands now. `newcomers` opens a batch, and so gives it its type."""
        request = plan.request
        if not request.batch or not (batch := self._batches.get((request.tenant, request.batch))):
            return None
        if batch.withdrawn_at:
            return Conflict.at(
                "batch",
                f"{quoted(request.batch)} was withdrawn; choose another name",
                Code.BATCH_WITHDRAWN,
            )
        if batch.type != request.type:
            has_type = f"{quoted(request.batch)} has the type {quoted(batch.type)}"
            return Conflict.at("batch", f"{has_type}; choose another name")
        return None

    def newcomers(self, plan: Plan) -> Plan:
        """Without the recipients who are in its batch already."""
        if not plan.request.batch:
            return plan
        batch = self._batch_of(plan)
        by_hash = {batch_members.hash_of(batch, one.recipient): one for one in plan.notices}
        standing = batch_members.among(batch, by_hash) | (self._let_in & by_hash.keys())
        new = {hash: notice for hash, notice in by_hash.items() if hash not in standing}
        for hash, notice in new.items():
            self._hashes[batch.id, notice.recipient] = hash
            if any(one.resolution is Verdict.SELECTED for one in notice.resolutions.values()):
                self._let_in.add(hash)
        return plan._replace(notices=list(new.values()))

    def record(self, plan: Plan, notice_ids: Sequence[str]) -> None:
        """For a plan that `newcomers` gave."""
        if plan.request.batch:
            batch = self._batch_of(plan)
            for notice, id in zip(plan.notices, notice_ids, strict=True):
                self._notice_ids[batch.id, self._hashes[batch.id, notice.recipient]] = id

    def statements(self) -> list[Statement]:
        return batch_members.storing(self._notice_ids)

    def _batch_of(self, plan: Plan) -> batches.Batch:
        [key] = keys_of([plan])
        if key not in self._batches:
            self._batches[key] = batches.add(*key, plan.request.type, self._now)
        return self._batches[key]
