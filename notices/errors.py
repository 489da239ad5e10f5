"""Errors meant for people. Each is one line, and none quotes a secret or a message's text."""


class HandbellError(Exception):
    pass


class SetupError(HandbellError):
    """A setting, a secret or the schema stops start-up."""


class Unavailable(HandbellError):
    """The database or the broker did not answer. Trying again later may work."""


class Refusal(HandbellError):
    """The input is at fault, and nothing was stored."""


class TooLarge(Refusal):
    pass


class OverBudget(Refusal):
    """Rendering the request as a whole takes too much."""


class Conflict(Refusal):
    """The input is well formed, but what is stored rules it out."""


class NotFound(Refusal):
    pass


class Gone(Refusal):
    pass


class Forbidden(Refusal):
    pass
