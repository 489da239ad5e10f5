"""What the client raises."""


class HandbellError(Exception):
    """A call failed. Decide by `code` and `field`: the message's words may change."""

    def __init__(
        self, message: str, status: int | None = None, code: str = "", field: str | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.field = field
        self.retry_after: float | None = None  # In seconds, if the answer asked for a wait.
        self.key: str | None = None  # Set by `send`, so that the request can be repeated.


class Unreachable(HandbellError):
    """No answer came, so the call may or may not have taken effect."""


class InvalidWebhook(Exception):
    """The call did not come from Handbell, or is too old. Answer it with 400."""
