"""The number in a person's record."""

from channels.text.settings import TwilioSettings


def parse_number(given: str, table: object) -> str:
    from channels.text import phones  # Slow to import.

    return phones.number_to_store(
        given, table.region if isinstance(table, TwilioSettings) else None
    )


def masked(number: str) -> str:
    return f"{number[:2]}•••{number[6:][-2:]}"
