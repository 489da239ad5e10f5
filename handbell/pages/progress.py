"""How far a batch has come. It is read from the batch's counts, so its size does not matter."""

from collections import Counter
from typing import NamedTuple

from handbell.explaining.reasons import Reader, in_plain_words
from handbell.pages import filters
from notices.channel import Channel
from notices.late_word import without_word
from notices.status import OPEN, Status
from storage.batching import batch_counts
from storage.batching.batches import Batch
from storage.reads.search import Filter


class Reason(NamedTuple):
    channel: Channel
    status: Status
    reason: str
    deliveries: int
    contradicted: int  # Those of them that the provider has since reported as gone.
    words: str


class Progress(NamedTuple):
    batch: Batch
    notices: int
    by_channel: dict[Channel, Counter[Status]]
    reasons: list[Reason]  # The commonest first.

    @property
    def by_status(self) -> Counter[Status]:
        return sum(self.by_channel.values(), Counter())

    @property
    def total(self) -> int:
        return self.by_status.total()

    @property
    def finished(self) -> int:
        return self.total - sum(self.by_status[status] for status in OPEN)

    @property
    def deliveries(self) -> Filter:
        return Filter(tenant=(self.batch.tenant,), batch=(self.batch.name,))

    @property
    def address_of_finished(self) -> str:
        return self.address(*(status for status in Status if status not in OPEN))

    def address(self, *statuses: str) -> str:
        """Of the list of its deliveries that stand so."""
        return filters.address(self.deliveries._replace(status=statuses))


def of(batch: Batch, reader: Reader | None = None) -> Progress:
    counts = batch_counts.read(batch.tenant, batch.name)
    by_channel: dict[Channel, Counter[Status]] = {}
    ended: Counter[tuple[Channel, Status, str]] = Counter()
    contradicted: Counter[tuple[Channel, Status, str]] = Counter()
    for one in counts.deliveries:
        channel, status = Channel(one.channel), Status(one.status)
        by_channel.setdefault(channel, Counter())[status] += one.deliveries
        # The list's filter finds a reason with any late word, so they are counted together too.
        if reason := without_word(one.reason):
            ended[channel, status, reason] += one.deliveries
            if reason != one.reason:
                contradicted[channel, status, reason] += one.deliveries
    reasons = [
        Reason(*key, count, contradicted[key], in_plain_words(*key, reader))
        for key, count in ended.most_common()
    ]
    return Progress(batch, counts.notices, by_channel, reasons)
