"""The one box that searches deliveries by whatever support staff were given."""

from typing import Any, NamedTuple

from fastapi import Request

from handbell.pages import inputs
from notices.errors import Refusal
from storage.reads import history, owners, search
from storage.reads.search import Filter

_NOTICES = 50
# Each is a field of a filter.
_MEANINGS = {
    "person": "person",
    "room": "room",
    "key": "request key",
    "reference": "provider reference",
}


class Search(NamedTuple):
    term: str
    by: str | None  # The meaning that is shown. None if the term has none.
    matches: dict[str, list[str]]  # The latest notices for each meaning that the term has.

    @property
    def found_nothing(self) -> bool:
        return bool(self.term) and not self.matches

    def meanings(self) -> dict[str, str]:
        """Those that the term has, each with its label."""
        return {by: _MEANINGS[by] for by in self.matches}

    def narrowing(self, wanted: Filter) -> Filter:
        field: dict[str, Any] = {self.by: (self.term,)} if self.by else {}
        return wanted._replace(**field)

    def without_deliveries(self) -> list[str]:
        """The notices that it found and no list of deliveries can show."""
        return search.without_deliveries(self.matches[self.by]) if self.by else []

    def tenants_with_the_person(self, among: tuple[str, ...]) -> list[str]:
        if not self.term:
            return []
        notices = self.matches.get("person", [])
        return sorted(owners.of_record(self.term, among) | owners.of_notices(notices))


def read(request: Request, tenants: tuple[str, ...]) -> Search:
    by = request.query_params.get("by")
    if by and by not in _MEANINGS:
        raise Refusal(f"a search is by one of {', '.join(_MEANINGS)}")
    term = inputs.name("search", request.query_params.get("q")) or ""
    # Pasted text brings spaces along, but a link may name someone whose id really has them.
    if term != term.strip() and by not in _matches(term, tenants):
        term = term.strip()
    matches = _matches(term, tenants) if term else {}
    return Search(term, by if by in matches else next(iter(matches), None), matches)


def address_of(id: str, tenant: str | None) -> str | None:
    """The page of the delivery, notice or request that has this id."""
    if history.entry(id, tenant):
        return f"/deliveries/{id}"
    if history.request_with_notice(id, tenant):
        return f"/notices/{id}"
    return f"/requests/{id}" if history.request_by_id(id, tenant) else None


def _matches(term: str, tenants: tuple[str, ...]) -> dict[str, list[str]]:
    found = {by: search.latest_notices(by, term, tenants, _NOTICES) for by in _MEANINGS}
    return {by: notices for by, notices in found.items() if notices}
