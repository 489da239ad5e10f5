"""Reports on an action over many deliveries."""

from collections import Counter
from typing import TYPE_CHECKING

import typer

from handbell.cli.output import complain, inert, print_json

if TYPE_CHECKING:
    from actors.service import Service

_MOST_UNPRINTED = 500


class BulkOutput:
    """Prints each delivery that an action took, and why it left the others."""

    def __init__(
        self, service: "Service", verb: str, is_bulk: bool, is_preview: bool, as_json: bool
    ) -> None:
        self.is_preview = is_preview
        self._service = service
        self._verb, self._is_bulk, self._as_json = verb, is_bulk, as_json
        self._done = 0
        self._unprinted: list[str] = []
        self._causes: Counter[str] = Counter()

    def done(self, id: str) -> None:
        self._done += 1
        self._unprinted.append(id)
        if len(self._unprinted) >= _MOST_UNPRINTED:
            self.flush()

    def left_out(self, id: str, cause: str) -> None:
        self._causes[cause] += 1
        if not self._is_bulk:
            complain(f"{id}: {cause}")

    def flush(self) -> None:
        """Prints those done so far. They are read together: one by one takes many times longer."""
        from handbell.explaining.deliveries import deliveries_in_full
        from storage.reads import history

        entries, self._unprinted = history.entries_of(self._unprinted), []
        if self._as_json:
            print_json(deliveries_in_full(self._service, entries))
        elif entries:
            rows = ((d.id, d.tenant, notice.name, d.channel, d.status) for d, notice, _ in entries)
            typer.echo("\n".join(inert("  ".join(row)) for row in rows))

    def finish(self) -> None:
        self.flush()
        if not self._is_bulk:
            raise typer.Exit(1 if self._causes else 0)
        lines = [f"{count:,} left out: {cause}" for cause, count in self._causes.items()]
        if self.is_preview:
            lines.append(f"{self._done:,} would be {self._verb}. Add --yes to go ahead.")
        else:
            lines.append(f"{self._done:,} {self._verb}.")
        for line in lines:
            typer.echo(inert(line), err=self._as_json)
