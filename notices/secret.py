"""Secrets. The variable NAME holds one, or else the file that NAME_FILE names does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from notices.errors import SetupError

# What can stand in an HTTP header.
TOKEN = r"[\x21-\x7e]{1,1000}"

_MAX_FILE_BYTES = 64 * 1024
# UTF-16 is full of NULs, and Python keeps bytes that are not UTF-8 as lone surrogates.
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


def variable(name: str, environment: Mapping[str, str]) -> str:
    """Its value without the space around it. Empty if it is not set."""
    return environment.get(name, "").strip()


@dataclass(frozen=True)
class Secret:
    """Read on first use, so commands that call no provider work without it.

    It is never read again: a process keeps one value for its life, even if the file changes.
    """

    setting: str
    variable: str
    environment: Mapping[str, str] = field(repr=False)

    @property
    def source(self) -> str:
        """Where it comes from, for messages. Never the path, which may be a pasted secret."""
        return f"the file that {self.variable}_FILE names" if self._path else self.variable

    def is_set(self) -> bool:
        return bool(self._path or variable(self.variable, self.environment))

    def read(self) -> str:
        value = self._value_or_fault
        if isinstance(value, SetupError):
            raise SetupError(str(value))
        return value

    def token(self) -> str:
        value = self.read()
        if not re.fullmatch(TOKEN, value):
            raise SetupError(f"{self.source} holds a space or an odd character; copy it again")
        return value

    @property
    def _path(self) -> str:
        return variable(f"{self.variable}_FILE", self.environment)

    @cached_property
    def _value_or_fault(self) -> str | SetupError:
        try:
            return self._load()
        except SetupError as fault:
            return fault

    def _load(self) -> str:
        name = self.variable
        if not self.is_set():
            # Someone may have pasted the secret itself where its variable's name belongs.
            shown = "it" if re.fullmatch(r"[0-9a-z]{24,}", name) else f"{name} or {name}_FILE"
            raise SetupError(f"{self.setting} names a variable that is not set: export {shown}")
        value = variable(name, self.environment)
        if value and self._path:
            raise SetupError(f"{name} and {name}_FILE are both set; unset one")
        value = value or self._read_file()
        if not value:
            raise SetupError(f"{self.source} is empty; put the secret in it")
        if _NOT_TEXT.search(value):
            raise SetupError(f"{self.source} is not UTF-8 text; save it as UTF-8")
        return value

    def _read_file(self) -> str:
        try:
            with Path(self._path).open("rb") as file:
                raw = file.read(_MAX_FILE_BYTES + 1)
        except OSError as error:
            raise SetupError(f"{self.source} cannot be read: {error.strerror}") from None
        if len(raw) > _MAX_FILE_BYTES:
            raise SetupError(f"{self.source} is over 64 KiB; it must hold the secret alone")
        return raw.decode("utf-8-sig", "surrogateescape").strip()
