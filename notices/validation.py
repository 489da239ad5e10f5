"""Strict models whose failures read as one line: the field, then the cause."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from notices.errors import Refusal

Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


class FaultIn(ValueError):
    """From a check on a whole model, to say which of its fields is at fault."""

    def __init__(self, path: Iterable[str | int], sentence: str) -> None:
        super().__init__(sentence)
        self.path = tuple(path)


class Strict(BaseModel):
    model_config = ConfigDict(
        strict=True, frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    meant_by: ClassVar[Mapping[str, str]] = {}  # Fields that people know by another name.

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
            for key in given:
                if key not in known:
                    hint = suggestion(cls.meant_by.get(key, key), known)
                    raise FaultIn([key], f"unknown field {quoted(key)}{hint}")
        return given


def quoted(name: str) -> str:
    return repr(name if len(name) <= 60 else name[:60] + "…")


def suggestion(given: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(given[:60], list(known), n=1)
    return f"; did you mean {near[0]!r}?" if near else ""


def field_path(parts: Iterable[str | int]) -> str:
    def step(part: str | int) -> str:
        if isinstance(part, int):
            return f"[{part}]"
        return f".{part}" if part.isprintable() and len(part) <= 60 else f".{quoted(part)}"

    return "".join(map(step, parts)).removeprefix(".")


def refusal_for(error: ValidationError) -> Refusal:
    problem = error.errors(include_input=False, include_url=False)[0]
    raised = problem.get("ctx", {}).get("error")
    path = (*problem["loc"], *(raised.path if isinstance(raised, FaultIn) else ()))
    field = field_path(part for part in path if part != "[key]")
    return Refusal(first_problem(error), field=field or None)


def first_problem(error: ValidationError, *within: str) -> str:
    problem = error.errors(include_input=False, include_url=False)[0]
    limit = problem.get("ctx", {}).get("max_length")
    cause = {
        "missing": "is required",
        "model_type": "must be an object",
        "dict_type": "must be an object",
        "list_type": "must be a list",
        "string_type": "must be a string, in quotes",
        "int_type": "must be a whole number",
        "float_type": "must be a number",
        "too_short": "must not be empty",
        "string_too_short": "must not be empty",
        "string_too_long": f"is past the limit of {limit} characters",
        "string_pattern_mismatch": "must not hold a NUL character",
    }.get(problem["type"], problem["msg"])
    cause = cause.removeprefix("Value error, ").replace("Input should", "must", 1)
    path = field_path(part for part in (*within, *problem["loc"]) if part != "[key]")
    return f"{path}: {cause}" if path else cause
