"""A secret that the config names and the environment holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from notices.errors import SetupError

# What can stand in an HTTP header.
TOKEN = r"[\x21-\x7e]{1,1000}"


@dataclass(frozen=True)
class Secret:
    """Read on use: commands that call no provider work without it."""

    setting: str
    variable: str
    environment: Mapping[str, str] = field(repr=False)

    def read(self) -> str:
        value = self.environment.get(self.variable, "").strip()
        if not value:
            # Someone may have pasted the secret itself where its variable's name belongs.
            name = self.variable if not re.fullmatch(r"[0-9a-z]{24,}", self.variable) else "it"
            raise SetupError(f"{self.setting} names a variable that is not set: export {name}")
        return value

    def token(self) -> str:
        value = self.read()
        if not re.fullmatch(TOKEN, value):
            raise SetupError(f"{self.variable} holds a space or an odd character; copy it again")
        return value
