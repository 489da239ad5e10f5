"""Plain words for what relays answer. A code such as 5.1.1 is the standard one of RFC 3463."""

from channels.hook import COMPLAINT
from channels.mail import mailboxes
from channels.proving import Advice
from notices.meaning import each, of_address, of_message, of_recipient, of_setup, passing
from notices.suppression import Cause

SUPPRESSES = {**dict.fromkeys(mailboxes.MISSING, Cause.NO_MAILBOX), COMPLAINT: Cause.COMPLAINT}

_SECURITY = "See that security in [channels.email] suits the port."
_LOGIN = "Check username and password_env in [channels.email]."
_SEE_LOG = "The relay's own log says why."

FAILURES = {
    # The connection is at fault.
    "connection_refused": of_setup(
        "Nothing listens at the relay's address.", "Check host and port in [channels.email]."
    ),
    "dns_failure": of_setup("The relay's host was not found.", "Check host in [channels.email]."),
    "connect_timeout": of_setup(
        "No greeting came from the relay.",
        "See that no firewall blocks the port, and that security in [channels.email] suits it.",
    ),
    "bad_certificate": of_setup(
        "The relay's certificate is expired, untrusted or for another host.",
        "Correct host in [channels.email], or name your own authority in SSL_CERT_FILE.",
    ),
    "tls_failure": of_setup("TLS could not be set up.", _SECURITY),
    "starttls_unavailable": of_setup("The relay would not start TLS.", _SECURITY),
    "tls_required": of_setup(
        "The relay demands TLS.", 'Set security = "starttls" in [channels.email].'
    ),
    "login_refused": of_setup("The relay refused the user name or the password.", _LOGIN),
    "login_required": of_setup(
        "The relay demands a login.", "Set username and password_env in [channels.email]."
    ),
    "login_unavailable": of_setup(
        "The relay offers no login by password (PLAIN or LOGIN) here.",
        "Many offer one only over TLS, so check security in [channels.email].",
    ),
    "sender_refused": of_setup(
        "The relay will not send from the sender's address.",
        "Verify it with the provider, or correct from in [channels.email].",
    ),
    "quota_exceeded": of_setup(
        "The account has used up its quota at the relay.",
        "Wait for the quota to reset, or have it raised.",
    ),
    "account_refused": of_setup("The relay refuses this machine or this account.", _SEE_LOG),
    "throttled": passing("The relay is limiting how fast mail is sent."),
    # This mail is at fault, or its address.
    **dict.fromkeys(
        mailboxes.MISSING,
        of_address(
            "The mailbox does not exist.",
            "If the address is right after all, `handbell suppression lift ADDRESS` lets mail go "
            "to it again.",
        ),
    ),
    mailboxes.UNCLEAR: of_setup(
        "The mail was refused as if the mailbox did not exist, but the cause may be another, so "
        "the address was not suppressed.",
        "The relay's own log says more.",
    ),
    **each("5.1.2 5.1.10 5.4.4", of_address("The address, or its domain, takes no mail.")),
    **each("5.1.3 bad_address", of_address("The address is not well formed.")),
    "5.2.1": of_recipient("The mailbox is disabled."),
    "5.2.2": passing("The mailbox is full."),
    **each(
        "5.2.3 5.3.4 too_large",
        of_message(
            "The mail is larger than the relay or the mailbox takes.", "Use smaller attachments"
        ),
    ),
    "5.7.1": of_setup(
        "The mail was refused on policy.",
        "If every mail fails so, the relay does not let Handbell send: give it a login in "
        "[channels.email].",
    ),
    "recipient_not_verified": of_setup(
        "The SES account is in its sandbox, where each recipient must be verified.",
        "Ask Amazon for production access.",
    ),
    **each(
        "smtp_550 smtp_551 smtp_552 smtp_553 smtp_554",
        of_setup("The relay refused this mail and gave no standard cause.", _SEE_LOG),
    ),
}
DOUBTS = {
    "no_report_yet": passing(
        "A relay cannot be asked. Only a report could tell, and none has come.",
        "It may still come.",
    ),
    "no_mail_hook": of_setup(
        "A relay cannot be asked, and its reports are not set up.",
        "They need hook_secret_env in [channels.email]. The relay's log may show the attempt's id.",
    ),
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
