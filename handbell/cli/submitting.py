"""The command that takes a file of requests."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli.common import Json, mention_if_no_worker, start
from handbell.cli.output import complain, inert, print_json
from handbell.cli.repeats import Commands
from notices.errors import Refusal, Unavailable

if TYPE_CHECKING:
    from actors.service import Service
    from notices.request import Request
    from notices.request_file import Piece
    from storage.records import StoredRequest

commands = Commands()

_CHUNK_BYTES = 64 * 1024

# Takes requests with their lines, and adds each line that it refuses, with the cause, to a list.
Take = Callable[[list[tuple[int, "Request"]], list[tuple[int, str]]], None]


@commands.command()
def submit(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="JSON Lines, an object or an array; - for stdin.")
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Try them against the config alone; store nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Submit a file of requests. Bad ones are reported, and the good ones are kept."""
    if dry_run:
        from handbell.cli.submit_dry_run import DryRun

        dry = DryRun(as_json)
        read, refused = _take_file(file, dry.take, "Trying")
        dry.finish(read, refused)
    else:
        read, refused = _take_file(file, partial(_store, start(), as_json), "Submitting")
        if read and sys.stderr.isatty():
            complain(f"{read - refused:,} accepted, {refused:,} refused")
            if refused < read:
                mention_if_no_worker()
    if refused:
        raise typer.Exit(1)


def _take_file(file: str, take: Take, doing: str) -> tuple[int, int]:
    """Returns how many requests were read, and how many of them were refused."""
    from notices.request_file import split_requests

    read = refused = 0
    with _chunks_of(file, doing) as chunks:
        for pieces in filter(None, split_requests(chunks)):
            read += len(pieces)
            try:
                refused += _take_pieces(pieces, take)
            except Unavailable as error:
                raise Unavailable(f"stopped at line {pieces[0].line}: {error}") from None
            except BrokenPipeError:  # As under `| head`, where silence would pass for success.
                complain(f"stopped after line {pieces[-1].line}: standard output was closed")
                raise
    if not read:
        complain(f"{'standard input' if file == '-' else file} holds no request")
    return read, refused


def _take_pieces(pieces: list["Piece"], take: Take) -> int:
    """Returns how many were refused."""
    from notices.request import parse_request

    requests, refusals = [], []
    for line, raw, problem in pieces:
        try:
            if problem:
                raise Refusal(problem)
            requests.append((line, parse_request(raw)))
        except Refusal as refusal:
            refusals.append((line, str(refusal)))
    try:
        take(requests, refusals)
    finally:
        for line, cause in sorted(refusals):
            complain(f"line {line}: {cause}")
    return len(refusals)


def _store(
    service: "Service",
    as_json: bool,
    requests: list[tuple[int, "Request"]],
    refusals: list[tuple[int, str]],
) -> None:
    from handbell import intake, views

    answers = intake.submit_many(service, [request for _, request in requests])
    accepted = []
    for (line, _), answer in zip(requests, answers, strict=True):
        if isinstance(answer, Refusal):
            refusals.append((line, str(answer)))
        else:
            accepted.append(answer)
    if as_json:
        print_json(views.request_view(one.stored) for one in accepted)
    elif accepted:
        print("\n".join(_summary(one.stored, one.is_new) for one in accepted), flush=True)


def _summary(stored: "StoredRequest", is_new: bool) -> str:
    notices = [f"{notice.name}: {notice.status}" for notice, _ in stored.notices]
    more = f", and {len(notices) - 3} more" if len(notices) > 3 else ""
    verb = "accepted" if is_new else "repeated"
    parts = [", ".join(notices[:3]) + more] if notices else []
    if left_out := stored.request.already_in_batch:
        parts.append(f"{left_out:,} already in the batch")
    return inert(f"{stored.request.id}  {verb}  {'; '.join(parts)}")


@contextmanager
def _chunks_of(file: str, doing: str) -> Iterator[Iterator[bytes]]:
    try:
        stream = open(0 if file == "-" else file, "rb")  # noqa: PTH123, SIM115
    except OSError as error:
        raise Refusal(f"cannot read {file}: {error.strerror}") from None
    chunks = iter(lambda: stream.read1(_CHUNK_BYTES), b"")
    with stream:
        if not sys.stderr.isatty() or stream.isatty():
            yield chunks
            return
        from rich.console import Console
        from rich.progress import Progress

        # Results pass through the bar only when they share its terminal.
        shared = sys.stdout.isatty()
        console = Console(stderr=True, soft_wrap=True)
        with Progress(console=console, transient=True, redirect_stdout=shared) as bar:
            task = bar.add_task(doing, total=os.fstat(stream.fileno()).st_size or None)

            def tracked() -> Iterator[bytes]:
                for chunk in chunks:
                    yield chunk
                    bar.advance(task, len(chunk))

            yield tracked()
