"""A request as an application sends it."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from notices.attachments import MAX_ATTACHMENTS, GivenAttachment
from notices.channel import TRAITS, Channel
from notices.documents import load_json
from notices.errors import Code, Conflict, Forbidden, Refusal
from notices.locales import LocaleName, ZoneName
from notices.settings import ChannelName
from notices.validation import FaultIn, Name, Strict, refusal_for

MAX_RECIPIENTS = 1000
DEFAULT_TENANT = "default"


class Recipient(NamedTuple):
    kind: str  # "person" or "room"
    name: str
    phone: str | None = None
    slack_user: str | None = None
    email: str | None = None
    display_name: str | None = None  # `name` is the id.
    locale: str | None = None
    timezone: str | None = None

    def address_on(self, channel: Channel) -> str | None:
        """As it was given, before any adapter has read it."""
        field = TRAITS[channel].address
        return getattr(self, field) if field else None

    def __repr__(self) -> str:
        return f"<Recipient {self.kind}>"


class Listed(NamedTuple):
    """A recipient, with what a request says for them alone."""

    position: int  # In `to`.
    recipient: Recipient
    data: dict[str, Any]
    channels: list[Channel] | None = None


def parse_moment(given: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(given.strip().upper())
    except (AttributeError, ValueError):
        raise ValueError("must be a time such as 2027-01-04T09:00:00Z") from None
    if moment.utcoffset() is None:
        raise ValueError("the time has no offset; add Z for UTC, or one such as +01:00")
    if not 1970 < moment.year < 9999:
        raise ValueError("the year must lie between 1971 and 9998")
    return moment.astimezone(UTC)


Moment = Annotated[datetime, BeforeValidator(parse_moment)]
Address = Annotated[str, StringConstraints(max_length=200)]


class To(Strict):
    """Either a person, with the addresses that the application knows, or a room."""

    person: Name | None = None
    room: Name | None = None
    phone: Address | None = None
    slack_user: Address | None = None
    email: Annotated[str, StringConstraints(max_length=1000)] | None = None
    name: Annotated[str, StringConstraints(max_length=200)] | None = None
    locale: LocaleName | None = None
    timezone: ZoneName | None = None
    data: dict[str, Any] | None = None
    channels: list[ChannelName] | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_an_object(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError('must be an object, such as {"room": "ops"} or {"person": "u17"}')
        return given

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.person is None) == (self.room is None):
            raise ValueError('must name either a person or a room, as in {"person": "u17"}')
        if self.room and (self.phone or self.slack_user or self.email or self.name):
            raise ValueError("a room takes no phone or slack_user, and no email or name")
        return self

    @property
    def who(self) -> tuple[str, str]:
        return ("room", self.room) if self.room else ("person", self.person or "")


class Request(Strict):
    type: Name
    to: list[To] = Field(json_schema_extra={"minItems": 1, "maxItems": MAX_RECIPIENTS})
    tenant: Name = DEFAULT_TENANT
    key: Name | None = None
    data: dict[str, Any] = Field(default_factory=dict)
    channels: list[ChannelName] | None = None
    topic: Name | None = None
    batch: Name | None = None
    send_at: Moment | None = None
    expires_at: Moment | None = None
    attachments: list[GivenAttachment] = Field(
        default_factory=list, json_schema_extra={"maxItems": MAX_ATTACHMENTS}
    )

    @model_validator(mode="before")
    @classmethod
    def _places_what_is_a_recipients(cls, given: Any) -> Any:
        for field in ("locale", "timezone"):
            if isinstance(given, dict) and field in given:
                raise FaultIn([field], f"unknown field {field!r}; put it on each recipient in to")
        return given

    @field_validator("to", mode="before")
    @classmethod
    def _counts_recipients(cls, given: Any) -> Any:
        if given == []:
            raise ValueError("needs at least one recipient")
        if isinstance(given, list) and len(given) > MAX_RECIPIENTS:
            raise ValueError(f"is past the limit of {MAX_RECIPIENTS:,} recipients")
        return given

    @field_validator("attachments", mode="before")
    @classmethod
    def _counts_attachments(cls, given: Any) -> Any:
        if isinstance(given, list) and len(given) > MAX_ATTACHMENTS:
            raise ValueError(f"is past the limit of {MAX_ATTACHMENTS} attachments")
        return given

    @model_validator(mode="after")
    def _expires_after_it_is_due(self) -> Self:
        if self.send_at and self.expires_at and self.expires_at <= self.send_at:
            raise FaultIn(["expires_at"], "expires_at: must be later than send_at")
        return self

    @model_validator(mode="after")
    def _says_one_thing_to_each(self) -> Self:
        if len(self.to) == len({to.who for to in self.to}):
            return self
        first: dict[tuple[tuple[str, str], str], Any] = {}
        for position, to in enumerate(self.to):
            for field in ("locale", "timezone", "data", "channels"):
                given = getattr(to, field)
                if given not in (None, {}) and first.setdefault((to.who, field), given) != given:
                    cause = "differs from what an earlier entry gives for the same recipient"
                    raise FaultIn(["to", position, field], f"to[{position}].{field}: {cause}")
        return self

    def due_at(self, now: float) -> float:
        return max(now, self.send_at.timestamp()) if self.send_at else now

    def listed(self) -> list[Listed]:
        """Each once. Where one is listed twice, the first address of each sort counts."""
        found: dict[tuple[str, str], Listed] = {}
        for position, to in enumerate(self.to):
            kind, name = who = to.who
            first = found.get(who) or Listed(position, Recipient(*who), {})
            earlier = first.recipient
            recipient = Recipient(
                kind=kind,
                name=name,
                phone=earlier.phone or to.phone or None,
                slack_user=earlier.slack_user or to.slack_user or None,
                email=earlier.email or to.email or None,
                display_name=earlier.display_name or to.name or None,
                locale=earlier.locale or to.locale,
                timezone=earlier.timezone or to.timezone,
            )
            channels = first.channels if to.channels is None else to.channels
            found[who] = Listed(first.position, recipient, to.data or first.data, channels)
        return list(found.values())

    def fingerprint(self, is_sensitive: bool = False) -> str:
        """Equal for requests that mean the same, however they were spelt.

        Stored ones are compared with it, so a request must give the same one for ever. A new
        field goes in `named`, where it counts only if it is given. That of a sensitive type
        leaves out the data, or trying every code against it would find the one that was sent.
        """
        times = [moment and moment.timestamp() for moment in (self.send_at, self.expires_at)]
        recipients = [
            _with_named(
                [one.kind, one.name, one.phone, one.slack_user],
                named={
                    "email": one.email,
                    "name": one.display_name,
                    "locale": one.locale,
                    "timezone": one.timezone,
                    "data": None if is_sensitive else data,
                    "channels": _as_a_set(channels),
                },
            )
            for _, one, data, channels in sorted(
                self.listed(), key=lambda listed: listed.recipient[:2]
            )
        ]
        attachments = [] if is_sensitive else self.attachments
        content = _with_named(
            [self.type, recipients, None if is_sensitive else self.data, self.topic, times],
            named={
                "attachments": [one.fingerprint() for one in attachments],
                "channels": _as_a_set(self.channels),
                "batch": self.batch,
            },
        )
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _as_a_set(channels: list[Channel] | None) -> dict[str, list[Channel]] | None:
    """Wrapped, since an empty list is not the same as none."""
    return None if channels is None else {"only": sorted(set(channels))}


def _with_named(fixed: list[Any], named: dict[str, Any]) -> list[Any]:
    given = {name: value for name, value in named.items() if value}
    return [*fixed, given] if given else fixed


def key_conflict() -> Conflict:
    cause = "conflict: it was already used for a request with other content"
    return Conflict.at("key", cause, Code.KEY_CONFLICT)


def parse_request(raw: bytes, tenant: str | None = None, key: str | None = None) -> Request:
    """`tenant` and `key`, if given, fill in those fields, and the request may have no other."""
    document = load_json(raw)
    if not isinstance(document, dict):
        raise Refusal("a request must be a JSON object")
    unset = {field for field in Request.model_fields if document.get(field) is None}
    document = {field: value for field, value in document.items() if field not in unset}
    if tenant is not None and document.setdefault("tenant", tenant) != tenant:
        raise Forbidden.at("tenant", "this call is for another tenant")
    if key is not None and document.setdefault("key", key) != key:
        raise Refusal.at(
            "key", "differs from the Idempotency-Key header; give one, or make them equal"
        )
    try:
        return Request.model_validate(document)
    except ValidationError as error:
        raise refusal_for(error) from None
