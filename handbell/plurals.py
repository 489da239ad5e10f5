"""A number with its noun, for the commands and the pages."""


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 person" or "1,200 people". Without `many`, the plural adds an s."""
    noun = one if count == 1 else many or f"{one}s"
    return f"{count:,} {noun}"
