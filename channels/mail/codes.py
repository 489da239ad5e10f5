"""Plain words for what relays answer. A code such as 5.1.1 is the standard one of RFC 3463."""

from channels.hook import COMPLAINT
from channels.mail import mailboxes
from channels.proving import Advice
from notices.suppression import Cause

SUPPRESSES = {**dict.fromkeys(mailboxes.MISSING, Cause.NO_MAILBOX), COMPLAINT: Cause.COMPLAINT}

FAILURES = {
    # The connection is at fault.
    "connection_refused": "Nothing listens at the host and port in [channels.email].",
    "dns_failure": "The host in [channels.email] was not found.",
    "connect_timeout": "No greeting came from the host and port in [channels.email]. "
    "A firewall may block the port, or security may not suit it.",
    "bad_certificate": "The relay's certificate is expired, untrusted or for another host. "
    "Correct host in [channels.email], or name your own authority in SSL_CERT_FILE.",
    "tls_failure": "TLS could not be set up. See that security in [channels.email] suits the port.",
    "starttls_unavailable": "The relay would not start TLS. "
    "See that security in [channels.email] suits the port.",
    "tls_required": 'The relay demands TLS. Set security = "starttls" in [channels.email].',
    "login_refused": "The relay refused the user name or the password.",
    "login_required": "The relay demands a login. "
    "Set username and password_env in [channels.email].",
    "login_unavailable": "The relay offers no login by password (PLAIN or LOGIN) here. "
    "Many offer one only over TLS.",
    "sender_refused": "The relay will not send from the address in [channels.email]. "
    "Verify it with the provider, or correct from.",
    "quota_exceeded": "The account has used up its quota at the relay.",
    "account_refused": "The relay refuses this machine or this account. Its own log says why.",
    # This mail is at fault, or its address.
    **dict.fromkeys(
        mailboxes.MISSING,
        "The mailbox does not exist. Correct the address. If it is right after all, "
        "`handbell suppression lift ADDRESS` lets mail go to it again; then retry.",
    ),
    mailboxes.UNCLEAR: "The mail was refused as if the mailbox did not exist, but the cause may "
    "be another, so the address was not suppressed. The relay's own log says more.",
    **dict.fromkeys(("5.1.2", "5.1.10", "5.4.4"), "The address, or its domain, takes no mail."),
    **dict.fromkeys(("5.1.3", "bad_address"), "The address is not well formed."),
    "5.2.1": "The mailbox is disabled.",
    "5.2.2": "The mailbox is full.",
    **dict.fromkeys(
        ("5.2.3", "5.3.4", "too_large"),
        "The mail is larger than the relay or the mailbox takes. Send smaller attachments.",
    ),
    "5.7.1": "The mail was refused on policy. If every mail fails so, the relay does not let "
    "Handbell send: give it a login in [channels.email], then retry.",
    "recipient_not_verified": "The SES account is in its sandbox, where each recipient must be "
    "verified. Ask Amazon for production access, then retry.",
    **dict.fromkeys(
        ("smtp_550", "smtp_551", "smtp_552", "smtp_553", "smtp_554"),
        "The relay refused this mail and gave no standard cause. Its own log says why.",
    ),
}
DOUBTS = {
    "no_report_yet": "A relay cannot be asked. Only a report could tell, and none has come.",
    "no_mail_hook": "A relay cannot be asked. Only a report could tell, and that needs "
    "hook_secret_env in [channels.email]. The relay's log may show the attempt's id.",
}
ADVICE = Advice(
    never_looked_up=DOUBTS.keys(),
    reports_need="Reports need hook_secret_env in [channels.email].",
    if_no_report="See that `handbell run` or `handbell serve` is running, and that the relay's "
    "reports are posted to /hooks/email. Some relays report only bounces; to prove the hook "
    "with one of those, send to an address of your own domain that has no mailbox.",
    if_report_refused="The password was probably wrong. Whatever posts the reports must send "
    "the secret that hook_secret_env names as its Basic password.",
)
