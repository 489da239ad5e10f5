"""Tenants' names, which pick up stray space when they are pasted.

Two names that differ only in that space are two tenants, and are never merged.
"""

import difflib

from notices.errors import Refusal
from notices.validation import quoted
from storage.queue import pauses
from storage.reads import tenants
from storage.reads.search import Filter


def meant(typed: str) -> str:
    """The tenant that someone means to search or pause: trimmed, unless it exists as typed."""
    if typed == typed.strip() or tenants.exists(typed):
        return typed
    if not typed.strip():  # An empty name would stand for every tenant.
        raise Refusal.at("tenant", "the name is nothing but space")
    return typed.strip()


def meant_to_resume(typed: str) -> str:
    """A pause can be lifted under its own name, whether or not there is such a tenant."""
    return typed if any(pause.tenant == typed for pause in pauses.current()) else meant(typed)


def meant_in(wanted: Filter) -> Filter:
    return wanted._replace(tenant=tuple(map(meant, wanted.tenant)))


def require_storable(name: str) -> None:
    """Asks the database only about a name that has space around it."""
    if name != name.strip() and not tenants.exists(name):
        raise space_around(name)


def space_around(name: str) -> Refusal:
    return Refusal.at("tenant", f"{quoted(name)} has space around it; remove the space")


def warning_if_unknown(name: str) -> str | None:
    if tenants.exists(name):
        return None
    known = {one.strip().casefold(): one for one in tenants.names()}
    near = difflib.get_close_matches(name.casefold(), known, n=1)
    question = f" Did you mean {known[near[0]]!r}?" if near else ""
    return f"No delivery, key or connection names the tenant {name!r}.{question}"
