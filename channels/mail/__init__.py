"""E-mail, through an SMTP relay."""

from channels.adapter import Adapter
from channels.declaration import Declaration, Surroundings
from channels.mail import bounces, codes
from channels.mail.hook import HOOK
from channels.mail.settings import SmtpSettings
from channels.mail.words import as_mail, render
from notices.secret import Secret


def _connect(table: SmtpSettings, surroundings: Surroundings) -> Adapter:
    from channels.mail.adapter import SmtpAdapter  # Slow to import.

    password = None
    if variable := table.password_env:
        password = Secret("channels.email.password_env", variable, surroundings.environment)
    return SmtpAdapter(table, password)


DECLARATION = Declaration(
    render=render,
    as_mail=as_mail,
    connect=_connect,
    failures=bounces.FAILURES | codes.FAILURES,
    doubts=codes.DOUBTS,
    advice=codes.ADVICE,
    call_timeout=lambda table: table.call_timeout_seconds,
    hooks=[HOOK],
    suppresses=codes.SUPPRESSES,
)
