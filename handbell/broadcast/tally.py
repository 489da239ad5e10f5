"""What a broadcast has done with a file's rows so far, or would do."""

from collections import Counter
from dataclasses import dataclass, field

from notices.channel import Channel
from notices.plan import Plan, PlannedNotice
from notices.routing import Verdict


@dataclass
class ChannelTally:
    selected: int = 0
    segments: int = 0
    shortened: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # By reason.
    first_skips: dict[str, tuple[int, str]] = field(default_factory=dict)  # Line, explanation.


@dataclass
class Tally:
    """Each row counts in one of `people`, `already_in_batch`, `repeated` and `refused`."""

    people: int = 0
    already_in_batch: int = 0
    repeated: int = 0
    refused: int = 0
    unreachable: int = 0  # Of `people`.
    channels: dict[Channel, ChannelTally] = field(default_factory=dict)
    blanks: Counter[str] = field(default_factory=Counter)  # By column.
    first_blanks: dict[str, int] = field(default_factory=dict)  # Lines.
    first: Plan | None = None  # With one notice: the first that a channel would take, if any.

    @property
    def rows(self) -> int:
        return self.people + self.already_in_batch + self.repeated + self.refused

    def add(self, line: int, plan: Plan, notice: PlannedNotice, blanks: set[str]) -> None:
        is_reached = False
        for channel, words in notice.words.items():
            if channel not in self.channels:
                self.channels[channel] = ChannelTally()
            counts, routed = self.channels[channel], notice.resolutions[channel]
            if routed.resolution is Verdict.SELECTED:
                is_reached = True
                counts.selected += 1
                counts.segments += words.segments or 0
                counts.shortened += words.shortened
            else:
                reason = routed.reason or ""
                counts.skipped[reason] += 1
                counts.first_skips.setdefault(reason, (line, routed.explanation or ""))
        if not self.first or (is_reached and self.people == self.unreachable):
            self.first = plan._replace(notices=[notice])
        self.people += 1
        self.unreachable += not is_reached
        for column in sorted(blanks):
            self.blanks[column] += 1
            self.first_blanks.setdefault(column, line)
