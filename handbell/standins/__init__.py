"""Local imitations of Slack, Twilio and a mail relay. They keep a record, and fail on request."""

from . import faults
from .callbacks import sign
from .server import Call
from .slack import Post, SlackStandIn
from .smtp import SmtpStandIn
from .smtp_session import Login, ReceivedMail, Stage
from .twilio import Text, TwilioStandIn

__all__ = [
    "Call",
    "Login",
    "Post",
    "ReceivedMail",
    "SlackStandIn",
    "SmtpStandIn",
    "Stage",
    "Text",
    "TwilioStandIn",
    "faults",
    "sign",
]
