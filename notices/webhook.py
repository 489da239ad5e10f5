"""What handbell.toml says of a webhook."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from notices.happening import TYPES
from notices.settings import Variable, is_web_address, shaped
from notices.validation import Strict, quoted, suggestion

WebhookName = Annotated[
    str, shaped(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", "must be 1 to 64 letters, digits, _ or -")
]


def _url(given: str) -> str:
    if not is_web_address(given) or re.search(r"[^\x21-\x7e]|#|^[^/]*//[^/?]*@", given):
        raise ValueError("must be an http:// or https:// address, with no user or fragment")
    return given


def _event_type(given: str) -> str:
    if given not in TYPES:
        hint = suggestion(given, TYPES) or f"; the events are {', '.join(TYPES)}"
        raise ValueError(f"unknown event {quoted(given)}{hint}")
    return given


class WebhookSettings(Strict):
    url: Annotated[str, AfterValidator(_url)] = Field(repr=False)
    secret_env: Variable
    events: list[Annotated[str, AfterValidator(_event_type)]] = Field(
        default=list(TYPES), min_length=1
    )

    @property
    def origin(self) -> str:
        """All of the URL that may be shown, since its path or query may hold a token."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}"
