"""Goes through a file once, a group of rows at a time. A preview differs only in not storing."""

from collections.abc import Callable
from contextlib import closing

from actors.service import Service
from handbell import intake
from handbell.broadcast.columns import Columns, Entry
from handbell.broadcast.planning import MAX_ROWS, Part, Planner
from handbell.broadcast.tally import Tally
from handbell.row_groups import in_groups
from notices.errors import Refusal, Unavailable
from notices.people_file import PERSON, PeopleFile, Row
from notices.request import Request
from storage.batching import batch_intake, batch_members, batches
from storage.seen_rows import SeenRows

_GROUP_CELLS = 50_000
_BAD_ADDRESS = "bad_address"


class Broadcast:
    def __init__(self, service: Service, request: Request, file: PeopleFile, stores: bool) -> None:
        """The file's rows take the place of the request's recipients."""
        empty = intake.plan_only(service, request.model_copy(update={"to": []}))
        if conflict := batch_intake.conflict_now(empty):
            raise conflict
        self.tally = Tally()
        self.columns = Columns(file, empty.type, request.data)
        self._file, self._stores = file, stores
        self._planner = Planner(service, empty, self._refuse)
        self._earlier_batch = batches.get(request.tenant, request.batch or "")
        self._remarks: list[tuple[int, str]] = []

    def run(self, report: Callable[[list[tuple[int, str]]], None]) -> None:
        """After each group, `report` gets the lines that need a look, in order, with why."""
        most_rows = min(MAX_ROWS, _GROUP_CELLS // len(self._file.columns))
        with closing(SeenRows()) as seen:
            for rows in in_groups(self._file, most_rows):
                try:
                    self._take(rows, seen)
                except Unavailable as error:
                    raise Unavailable(f"stopped at line {rows[0].line}: {error}") from None
                finally:
                    report(sorted(self._remarks))
                    self._remarks.clear()

    def _take(self, rows: list[Row], seen: SeenRows) -> None:
        """A person's later row waits for the next round, in case their first is refused."""
        entries = []
        for row in rows:
            try:
                entries.append(self.columns.entry(row))
            except Refusal as refusal:
                self._refuse(row.line, str(refusal))
        while entries := self._without_repeats(entries, seen):
            firsts, entries = _first_of_each_person(entries)
            # Storing would leave these out too, but only after their words were rendered.
            if self._earlier_batch:
                members = batch_members.people_among(self._earlier_batch, firsts)
                self.tally.already_in_batch += len(members)
                _remember([firsts.pop(person) for person in members], seen)
            for part in self._planner.parts(list(firsts.values())):
                self._accept(part)
                _remember(part.entries, seen)

    def _without_repeats(self, entries: list[Entry], seen: SeenRows) -> list[Entry]:
        earlier = seen.firsts(one.person for one in entries)
        for one in entries:
            if one.person in earlier:
                self.tally.repeated += 1
                line, content = earlier[one.person]
                if content != hash(one.cells):
                    cause = f"is also on line {line}, with other values; only that row counts"
                    self._remarks.append((one.line, f"{PERSON}: {cause}"))
        return [one for one in entries if one.person not in earlier]

    def _accept(self, part: Part) -> None:
        taken = list(zip(part.entries, part.plan.notices, strict=True))
        if self._stores:
            stored = intake.store_planned(part.plan)
            if stored.request.already_in_batch:  # Another process came first.
                self.tally.already_in_batch += stored.request.already_in_batch
                new = {notice.name for notice, _ in stored.notices}
                taken = [(entry, notice) for entry, notice in taken if entry.person in new]
        for entry, notice in taken:
            self.tally.add(entry.line, part.plan, notice, self.columns.blank_in(entry))
            for channel in notice.words:
                if (routed := notice.resolutions[channel]).reason == _BAD_ADDRESS:
                    self._remarks.append(
                        (entry.line, f"{channel} is skipped: {routed.explanation}")
                    )

    def _refuse(self, line: int, cause: str) -> None:
        self.tally.refused += 1
        self._remarks.append((line, cause))


def _first_of_each_person(entries: list[Entry]) -> tuple[dict[str, Entry], list[Entry]]:
    """Also gives the later entries."""
    firsts: dict[str, Entry] = {}
    later = []
    for entry in entries:
        if entry.person in firsts:
            later.append(entry)
        else:
            firsts[entry.person] = entry
    return firsts, later


def _remember(entries: list[Entry], seen: SeenRows) -> None:
    seen.add((one.person, one.line, one.cells) for one in entries)
