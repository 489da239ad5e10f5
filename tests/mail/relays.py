"""An adapter or a whole site for a relay on loopback, and a mail to send through it."""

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
HOOK_SECRET = "a long random password for the hook"
SUBJECT = "Счёт за май: 請求書 🧾 " * 4 + "fin"
TEXT = "Grüße\n.\n..two dots\nFrom here & <on>"


def adapter_for(relay, password=LOGIN.password, **keys):
    table = SmtpSettings.model_validate(relay.table() | keys)
    return DECLARATION.connect(table, Surroundings({"SMTP_PASSWORD": password}, None))


def send(adapter, to="ann@example.test", seconds=20, mail=MAIL, attempt=None):
    deadline = time.monotonic() + seconds
    return adapter.send(Attempt(attempt or uuid.uuid4().hex, to, mail.text, deadline, mail=mail))


def install(site, relay, **keys):
    site.environment["MAIL_HOOK_SECRET"] = HOOK_SECRET
    invoice = {"title": SUBJECT, "body": "{{ text }}", "html": "<h1>Счёт</h1><p>{{ text }}</p>"}
    site.configure(
        channels={"email": relay.table() | {"hook_secret_env": "MAIL_HOOK_SECRET"} | keys},
        types={"invoice": {"channels": ["email"], **invoice}},
    )


def queue(site, user, **fields):
    to = [{"person": user, "email": f"{user}@example.test"}]
    return site.queue(TEXT, type="invoice", to=to, **fields)
