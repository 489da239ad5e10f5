"""One method for each thing that an application asks of Handbell."""

# Each method's annotation gives the shape of the JSON that it returns.
# mypy: no-warn-return-any

import re
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self, Unpack

import httpx

from handbell_client import shapes
from handbell_client.connection import Connection
from handbell_client.encoding import path
from handbell_client.errors import HandbellError


class Handbell:
    """Make one and keep it. Threads may share it.

    `tenant` is for an operator's key. Other options go to `httpx.Client`.
    """

    def __init__(
        self,
        url: str,
        api_key: str,
        *,
        tenant: str | None = None,
        timeout: float = 15,
        retry_seconds: float = 30,
        **httpx_options: Any,
    ) -> None:
        if httpx.URL(url).scheme not in ("http", "https"):
            raise ValueError("url: must begin with http:// or https://")
        if not isinstance(api_key, str) or not re.fullmatch(r"[!-~]+", api_key.strip()):
            raise ValueError("api_key: must be a key from `handbell key create`")
        http = httpx.Client(base_url=url, timeout=timeout, **httpx_options)
        http.headers["Authorization"] = f"Bearer {api_key.strip()}"
        self._http = http
        self._call = Connection(http, retry_seconds).call
        self._tenant = {"tenant": tenant}

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # Requests and batches

    def send(self, type: str, **fields: Unpack[shapes.RequestFields]) -> shapes.Result:
        """Returns once the request is stored. Without a `key`, it gets a random one."""
        if fields.get("key") is None:
            fields["key"] = str(uuid.uuid4())
        try:
            return self._call("POST", "/v1/requests", self._tenant, {"type": type, **fields})
        except HandbellError as error:
            error.key = fields["key"]
            raise

    def preview(self, type: str, **fields: Unpack[shapes.RequestFields]) -> shapes.Preview:
        return self._call("POST", "/v1/preview", self._tenant, {"type": type, **fields})

    def request(self, id: str) -> shapes.Result:
        return self._call("GET", path("/v1/requests/{}", id))

    def notice(self, id: str) -> shapes.Notice:
        return self._call("GET", path("/v1/notices/{}", id))

    def withdraw(self, request_id: str) -> shapes.Withdrawal:
        return self._call("POST", path("/v1/requests/{}/withdraw", request_id))

    def batch(self, name: str) -> shapes.Batch:
        return self._call("GET", path("/v1/batches/{}", name), self._tenant)

    def withdraw_batch(self, name: str) -> shapes.Batch:
        return self._call("POST", path("/v1/batches/{}/withdraw", name), self._tenant)

    # Deliveries

    def delivery(self, id: str) -> shapes.DeliveryInFull:
        return self._call("GET", path("/v1/deliveries/{}", id))

    def deliveries(
        self, *, page_size: int = 100, **filters: Unpack[shapes.DeliveryFilters]
    ) -> Iterator[shapes.Delivery]:
        """Newest first. Pages are fetched as you iterate."""
        for name, wanted in filters.items():
            if not wanted:  # It would drop out of the query, which would then list everything.
                raise ValueError(f"{name}: a filter must not be empty")
        return self._items("/v1/deliveries", {**self._tenant, **filters, "limit": page_size})

    def retry(self, delivery_id: str) -> shapes.DeliveryInFull:
        """For operators. Returns the new delivery."""
        return self._call("POST", path("/v1/deliveries/{}/retry", delivery_id))

    def resolve(
        self, delivery_id: str, status: Literal["delivered", "failed"]
    ) -> shapes.DeliveryInFull:
        """For operators. Says what became of an ambiguous delivery."""
        route = path("/v1/deliveries/{}/resolve", delivery_id)
        return self._call("POST", route, body={"status": status}, is_repeatable=False)

    # People

    def person(self, id: str) -> shapes.Person:
        route = path("/v1/people/{}", id)
        if id.endswith("/inbox"):  # The answer would be another person's inbox.
            raise ValueError("a stored person's id cannot end in /inbox")
        return self._call("GET", route, self._tenant)

    def replace_person(self, id: str, **fields: Unpack[shapes.PersonFields]) -> shapes.Person:
        """What is left out is cleared, mutes too."""
        return self._call("PUT", path("/v1/people/{}", id), self._tenant, fields)

    def update_person(self, id: str, **fields: Unpack[shapes.PersonFields]) -> shapes.Person:
        """Changes the fields given, and makes the record if need be. None clears a field."""
        return self._call("PATCH", path("/v1/people/{}", id), self._tenant, fields)

    def erase_person(self, id: str) -> shapes.ErasedPerson:
        return self._call("DELETE", path("/v1/people/{}", id), self._tenant)

    # Inboxes

    def token(self, person: str, ttl_seconds: int = 900) -> shapes.Token:
        """For that person's browser. It opens their inbox and preferences alone."""
        body = {"ttl_seconds": ttl_seconds}
        return self._call("POST", path("/v1/people/{}/tokens", person), self._tenant, body)

    def inbox(
        self, person: str, *, unread: bool = False, page_size: int = 100
    ) -> Iterator[shapes.InboxItem]:
        """Newest first. Pages are fetched as you iterate."""
        query = {**self._tenant, "unread": unread, "limit": page_size}
        return self._items(path("/v1/people/{}/inbox", person), query)

    def unread_count(self, person: str) -> int:
        query = {**self._tenant, "limit": 1}
        return self._call("GET", path("/v1/people/{}/inbox", person), query)["unread"]

    def mark_read(self, person: str, id: str) -> shapes.InboxItem:
        return self._call("POST", path("/v1/people/{}/inbox/{}/read", person, id), self._tenant)

    def mark_unread(self, person: str, id: str) -> shapes.InboxItem:
        return self._call("POST", path("/v1/people/{}/inbox/{}/unread", person, id), self._tenant)

    def archive(self, person: str, id: str) -> shapes.InboxItem:
        return self._call("POST", path("/v1/people/{}/inbox/{}/archive", person, id), self._tenant)

    def mark_all_read(self, person: str, through: str) -> shapes.MarkedRead:
        """Marks the item with the id `through`, and all that are older."""
        body = {"through": through}
        return self._call("POST", path("/v1/people/{}/inbox/read", person), self._tenant, body)

    # Events and usage

    def events(self, after: str | None = None, *, page_size: int = 100) -> shapes.Events:
        """One page of the feed. Without a cursor, it begins with the oldest event that is kept."""
        return self._call("GET", "/v1/events", {**self._tenant, "after": after, "limit": page_size})

    def follow(
        self, after: str | None = None, *, page_size: int = 100, poll_seconds: float = 1
    ) -> Iterator[shapes.Events]:
        """Each page that has events, for ever. Store its `next_cursor` once it is handled."""
        while True:
            page = self.events(after, page_size=page_size)
            after, has_more = page["next_cursor"], page["has_more"]
            if page["items"]:
                yield page
            if not has_more:
                time.sleep(poll_seconds)

    def usage(self, month: str | None = None) -> dict[str, shapes.Used]:
        """By channel, for a month such as "2027-01". By default, this month in UTC."""
        return self._call("GET", "/v1/usage", {**self._tenant, "month": month})

    def _items(self, route: str, query: Mapping[str, Any]) -> Iterator[Any]:
        cursor = None
        while True:
            page = self._call("GET", route, {**query, "cursor": cursor})
            yield from page["items"]
            if (cursor := page["next_cursor"]) is None:
                return
