"""What may travel on each queue. Anything else is dead-lettered before Dramatiq sees it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from dramatiq import Message
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from notices.channel import BROKER_QUEUES
from notices.delivery import Item
from notices.outcome import Kind, Outcome, Result

SETTLE_QUEUE = "settle"
ALL_QUEUES = (*BROKER_QUEUES, SETTLE_QUEUE)

_Id = Annotated[str, StringConstraints(pattern=r"^[\w.-]{1,100}$")]
_Code = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")] | None
# Version 0.1.0 queued an outcome as a list, and an upgrade may find some waiting.
_LISTED = ("kind", "code", "reference", "receipt_follows", "rate_limited", "delay", "unanswered")


def _named(outcome: Any) -> Any:
    return dict(zip(_LISTED, outcome, strict=True)) if isinstance(outcome, list) else outcome


class _Outcome(BaseModel):
    """A field that a later version adds is ignored, so that its acceptance is still recorded."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)
    kind: Annotated[Kind, Field(strict=False)]
    code: _Code = None
    reference: _Code = None
    receipt_follows: bool = False
    rate_limited: bool = False
    delay: float | None = None
    unanswered: bool = False


_Result = tuple[_Id, Annotated[_Outcome, BeforeValidator(_named)]]


class _Envelope(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    queue_name: str
    kwargs: Annotated[dict[str, Any], Field(max_length=0)]
    options: Annotated[dict[str, Any], Field(max_length=0)]
    message_id: _Id
    message_timestamp: int


class _Wave(_Envelope):
    actor_name: Literal["gate"]
    args: tuple[Annotated[list[tuple[_Id, _Id]], Field(min_length=1, max_length=1000)]]


class _Results(_Envelope):
    actor_name: Literal["settle"]
    args: tuple[Annotated[list[_Result], Field(min_length=1, max_length=1000)]]


def wave(queue: str, items: Sequence[Item]) -> Message[None]:
    return Message(queue, "gate", (list(items),), {}, {})


def results(unwritten: Sequence[Result]) -> Message[None]:
    carried = [[one.attempt, one.outcome._asdict()] for one in unwritten]
    return Message(SETTLE_QUEUE, "settle", (carried,), {}, {})


def result_from(carried: Sequence[Any]) -> Result:
    attempt, outcome = carried
    return Result(attempt, Outcome(**_Outcome.model_validate(_named(outcome)).model_dump()))


def understood(queue: str, body: bytes) -> _Wave | _Results | None:
    try:
        message = (_Results if queue == SETTLE_QUEUE else _Wave).model_validate_json(body)
    except ValidationError:
        return None
    # Dramatiq acknowledges by the name in the body, and a wrong one kills its worker thread.
    return message if message.queue_name == queue else None


def delivery_in(queue: str, body: bytes) -> str | None:
    """The delivery that a dead letter is about."""
    message = understood(queue, body)
    return message.args[0][0][0] if isinstance(message, _Wave) else None
