"""Local imitations of Slack and Twilio that record what they get and fail on request."""

from . import faults
from .callbacks import sign
from .server import Call
from .slack import Post, SlackStandIn
from .twilio import Text, TwilioStandIn

__all__ = ["Call", "Post", "SlackStandIn", "Text", "TwilioStandIn", "faults", "sign"]
