"""Erases a person or a tenant. The command line and HTTP both come through here.

A tenant's name is taken exactly as given: a guess at what was meant could erase another.
"""

import math
import time

from typing_extensions import TypedDict

from storage.deleting import erasure, erasure_of_tenants


class ErasedPerson(TypedDict):
    """What there was. Neither a record nor a notice means that there was nothing to erase."""

    had_record: bool
    notices: int


class ErasedTenant(TypedDict):
    """Until it is `finished`, the workers go on deleting. Nothing is sent meanwhile."""

    tenant: str
    finished: bool


def erase_person(tenant: str, id: str) -> ErasedPerson:
    erased = erasure.erase_person(tenant, id)
    return ErasedPerson(had_record=erased.has_record, notices=erased.notices)


def erase_tenant(tenant: str, operator: str, seconds: float = math.inf) -> ErasedTenant:
    """What is left after `seconds` is for the sweep."""
    ends = time.monotonic() + seconds
    erasure_of_tenants.begin(tenant, operator)
    finished = erasure_of_tenants.carry_on(tenant, lambda: time.monotonic() < ends)
    return ErasedTenant(tenant=tenant, finished=finished)
