"""An adapter for a relay on loopback, and a mail to send through it."""

import time
import uuid

from channels.adapter import Attempt, Mail
from channels.declaration import Surroundings
from channels.mail import DECLARATION
from channels.mail.settings import SmtpSettings
from handbell.standins import Login

LOGIN = Login("notify", "pässwörd 🔑")
WITH_LOGIN = {"username": LOGIN.username, "password_env": "SMTP_PASSWORD"}
MAIL = Mail(subject="Hello", text="One\n.\n..two\n", html="<p>One</p>")


def adapter_for(relay, password=LOGIN.password, **keys):
    table = SmtpSettings.model_validate(relay.table() | keys)
    return DECLARATION.connect(table, Surroundings({"SMTP_PASSWORD": password}, None))


def send(adapter, to="ann@example.test", seconds=20, mail=MAIL, attempt=None):
    deadline = time.monotonic() + seconds
    return adapter.send(Attempt(attempt or uuid.uuid4().hex, to, mail.text, deadline, mail=mail))
