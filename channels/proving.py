"""What a channel adds to `handbell check --send-to`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

PASSED = "passed"
FAILED = "failed"
UNTRIED = "untried"

# The test message has this as data, so it must arrive with its stars.
SAMPLE = "*these stars should show*"


class Step(NamedTuple):
    name: str
    result: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Advice:
    """Plain words for the steps that fail or cannot be tried."""

    # The codes with which its built-in adapter says that the provider can never be asked.
    never_looked_up: Collection[str] = ()
    look_up_remedies: Mapping[str, str] = field(default_factory=dict)
    reports_need: str = ""  # What must be set up before the provider reports to a hook.
    if_no_report: str = ""
    if_report_refused: str = ""
