"""What a request says, stored once however many deliveries share it, and read to send or show."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields

from notices.words import Attachment, Parts, Words
from storage import models
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared, Statement

_PARTS = [field.name for field in fields(Parts)]
_INSERT_WORDS = inserting(models.Words, ("id", "request_id", "title", "body", "url", "literal"))
_INSERT_PARTS = inserting(models.Parts, ("words_id", *_PARTS))
_INSERT_ATTACHMENT = """
    INSERT INTO attachments (request_id, number, filename, content_type, content)
    VALUES (?, ?, ?, ?, ?)
"""
_WORDS = Prepared("SELECT id, title, body, url, literal FROM words WHERE id = ANY(?)")
_PARTS_OF = Prepared(f"SELECT words_id, {', '.join(_PARTS)} FROM parts WHERE words_id = ANY(?)")
_ATTACHMENTS = Prepared("""
    SELECT request_id, filename, content_type, content FROM attachments
    WHERE request_id = ANY(?) ORDER BY request_id, number
""")
_LOCK_REQUESTS = "SELECT 1 FROM requests WHERE id = ANY(?) ORDER BY id || '' FOR UPDATE"
_DELETE_UNLESS_USED = """
    DELETE FROM words WHERE request_id = ANY(?) AND id NOT IN (
        SELECT words_id FROM deliveries WHERE {using} AND notice_id = ANY(ARRAY(
            SELECT id FROM notices WHERE request_id = ANY(?))))
"""
_WIPE = _DELETE_UNLESS_USED.format(using="status || '' IN ('queued', 'sending')")
_DELETE_UNSHARED = _DELETE_UNLESS_USED.format(using="TRUE")
_DELETE_LONE_ATTACHMENTS = """
    DELETE FROM attachments WHERE request_id = ANY(?) AND NOT EXISTS (
        SELECT 1 FROM words WHERE request_id = attachments.request_id
        AND (SELECT 1 FROM parts WHERE words_id = words.id) IS NOT NULL)
"""


class NewWords:
    """Those of requests that are being stored."""

    def __init__(self) -> None:
        self._words: list[tuple[str | None, ...]] = []
        self._parts: list[tuple[str | None, ...]] = []
        self._attachments: list[Statement] = []

    def add(self, request_id: str, by_id: Mapping[str, Words]) -> None:
        for id, words in by_id.items():
            self._words.append((id, request_id, words.title, words.body, words.url, words.literal))
            if words.parts:
                self._parts.append((id, *(getattr(words.parts, name) for name in _PARTS)))

    def attach(self, request_id: str, attachments: Sequence[Attachment]) -> None:
        for number, one in enumerate(attachments, start=1):
            values = (request_id, number, one.filename, one.content_type, one.content)
            self._attachments.append((_INSERT_ATTACHMENT, values))

    def statements(self) -> list[Statement]:
        return [*_INSERT_WORDS(self._words), *_INSERT_PARTS(self._parts), *self._attachments]


def read(ids: Collection[str], with_parts: bool = False) -> dict[str, Words]:
    """Without any that were purged or wiped."""
    found = database.rows(_PARTS_OF, list(ids)) if with_parts else []
    parts = {id: Parts(**dict(zip(_PARTS, rest, strict=True))) for id, *rest in found}
    return {
        id: Words(title=title, body=body, url=url, literal=literal, parts=parts.get(id))
        for id, title, body, url, literal in database.rows(_WORDS, list(ids))
    }


def attachments_of(request_ids: Collection[str]) -> dict[str, list[Attachment]]:
    found = defaultdict(list)
    for request_id, filename, content_type, content in database.rows(
        _ATTACHMENTS, list(request_ids)
    ):
        found[request_id].append(Attachment(filename, content_type, bytes(content)))
    return found


def locking(request_ids: Collection[str]) -> list[Statement]:
    """Before deleting words. Or two who finish together would each leave them for the other."""
    return [(_LOCK_REQUESTS, [list(request_ids)])]


def wiping(request_ids: Collection[str]) -> list[Statement]:
    """Deletes these requests' words, but for those that have yet to be sent."""
    return _deleting(_WIPE, list(request_ids))


def deleting_unused(request_ids: Collection[str]) -> list[Statement]:
    """Deletes those of these requests' words that no delivery has."""
    return _deleting(_DELETE_UNSHARED, list(request_ids))


def _deleting(sql: str, request_ids: list[str]) -> list[Statement]:
    return [(sql, [request_ids, request_ids]), (_DELETE_LONE_ATTACHMENTS, [request_ids])]
