"""Mail through an SMTP relay."""

import time
from collections.abc import Sequence

from channels.adapter import Adapter, Attempt, CallFailed, Doubt, Finding
from channels.mail import addresses, codes
from channels.mail.message import compose
from channels.mail.providers import headers_for
from channels.mail.relay import Relay
from channels.mail.replies import Envelope
from channels.mail.settings import SmtpSettings
from notices.outcome import Answer, CannotTell, Outcome
from notices.request import Recipient
from notices.routing import Skip
from notices.secret import Secret


class SmtpAdapter(Adapter):
    asks_go_ahead = True

    def __init__(self, table: SmtpSettings, password: Secret | None) -> None:
        self.pace = table.pace
        self._table = table
        self._password = password
        self._sender = addresses.parse_mailbox(table.sender)
        # The sender's domain needs no DNS to find, and gives away no machine's name.
        self._relay = Relay(table, password, own_name=self._sender.address.rpartition("@")[2])
        # Notices go to the From mailbox. Unless the hook reads them, one for each mail is a flood.
        hook_reads_notices = table.hook_secret_env and not table.provider
        self._notify = "SUCCESS,FAILURE" if hook_reads_notices else "FAILURE"

    def address_of(self, recipient: Recipient) -> str | Skip:
        return addresses.address_of(recipient)

    def send(self, attempt: Attempt) -> Outcome:
        if attempt.mail is None:
            raise ValueError("an attempt on the email channel must carry a mail")
        content = compose(
            attempt.mail,
            attempt=attempt.id,
            sender=self._sender,
            to=attempt.destination,
            reply_to=self._table.reply_to,
            headers=headers_for(self._table, attempt.id),
        )
        envelope = Envelope(self._sender.address, attempt.destination)
        return self._relay.send(envelope, content, attempt, self._notify)

    def look_up(
        self, destination: str, doubts: Sequence[Doubt], now: float, timeout: float
    ) -> dict[str, Answer]:
        # SMTP has no way to ask about a mail. Only a report tells.
        answer = CannotTell("no_report_yet" if self._table.hook_secret_env else "no_mail_hook")
        return {doubt.attempt: answer for doubt in doubts}

    def credentials(self) -> str:
        return f"{self._table.username}\n{self._password.read()}" if self._password else ""

    def check(self, timeout: float) -> list[Finding]:
        try:
            self._relay.connect(time.monotonic() + timeout).close()
        except CallFailed as failure:
            meaning = codes.FAILURES.get(failure.code)
            advice = f"{meaning.cause} {meaning.remedy}" if meaning else ""
            return [Finding("error", f"the relay cannot be used: {failure.code}. {advice}".strip())]
        table = self._table
        what = "took the login" if table.username else "answered"
        how = "without TLS" if table.security == "none" else "over verified TLS"
        findings = [Finding("ok", f"the relay {what} {how}")]
        if table.username and table.security == "none":
            findings.append(Finding("warning", 'with security = "none" the password travels bare'))
        if not table.hook_secret_env:
            warning = "without hook_secret_env, Handbell hears of no bounce"
            findings.append(Finding("warning", warning))
        elif table.provider == "ses" and not table.configuration_set:
            findings.append(Finding("warning", "without configuration_set, SES sends no events"))
        return findings
