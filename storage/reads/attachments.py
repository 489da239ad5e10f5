"""What is attached to a request, without the content."""

from typing import NamedTuple

from storage.engine import database


class Attached(NamedTuple):
    filename: str
    size: int  # In bytes.


def of_request(request_id: str) -> list[Attached]:
    sql = "SELECT filename, length(content) FROM attachments WHERE request_id = ? ORDER BY number"
    return [Attached(*row) for row in database.rows(sql, request_id)]
