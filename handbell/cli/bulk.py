"""Reports on an action over many deliveries."""

from collections import Counter

import typer

from handbell.cli.output import complain, inert, print_one


class Report:
    """Prints each delivery that an action took, and why it left the others."""

    def __init__(self, verb: str, is_bulk: bool, is_preview: bool, as_json: bool) -> None:
        self.is_preview = is_preview
        self._verb, self._is_bulk, self._as_json = verb, is_bulk, as_json
        self._done = 0
        self._causes: Counter[str] = Counter()

    def done(self, id: str) -> None:
        from handbell.explain import delivery_in_full
        from storage import history

        self._done += 1
        if entry := history.entry(id):
            delivery, notice, _ = entry
            fields = (id, delivery.tenant, notice.name, delivery.channel, delivery.status)
            print_one(self._as_json, delivery_in_full(entry), "  ".join(fields))

    def left_out(self, id: str, cause: str) -> None:
        self._causes[cause] += 1
        if not self._is_bulk:
            complain(f"{id}: {cause}")

    def finish(self) -> None:
        if not self._is_bulk:
            raise typer.Exit(1 if self._causes else 0)
        lines = [f"{count:,} left out: {cause}" for cause, count in self._causes.items()]
        if self.is_preview:
            lines.append(f"{self._done:,} would be {self._verb}. Add --yes to go ahead.")
        else:
            lines.append(f"{self._done:,} {self._verb}.")
        for line in lines:
            typer.echo(inert(line), err=self._as_json)
