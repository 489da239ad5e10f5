"""What a key may be narrowed to."""

from enum import StrEnum


class Scope(StrEnum):
    SEND = "send"
    READ = "read"
    PEOPLE = "people"
    OPERATE = "operate"
