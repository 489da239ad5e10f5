"""Removes safeguards of digests, fallbacks and batches, in the workers and in intake alike."""

from notices import lifecycle
from notices.digest import Digest
from storage import inbox_marks
from storage.batching import batch_members
from storage.batching.batch_counts import BatchTally
from storage.change import Change

_REPLACEMENTS = {
    "window": (lifecycle, "digested", lambda one, id: lifecycle.as_itself(one, one.updated_at)),
    "keys": (Digest, "_value_in", lambda digest, data: None),
    "read": (inbox_marks, "_read_all_in", lambda change: 0),
    "members": (batch_members, "among", lambda batch, hashes: set()),
    "withdrawal": (Change, "call_off", lambda change, *arguments: None),
    "counts": (BatchTally, "add", lambda tally, delivery, number=1: None),
}
NAMES = tuple(_REPLACEMENTS)


def apply(sabotages):
    for name in _REPLACEMENTS.keys() & sabotages:
        owner, attribute, replacement = _REPLACEMENTS[name]
        assert hasattr(owner, attribute), f"{attribute} has moved"
        setattr(owner, attribute, replacement)
