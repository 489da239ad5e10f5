"""How a mail names its attempt to a hosted relay, whose events then give the name back."""

from channels.mail.settings import SmtpSettings

# Of SES's tag, and of Postmark's metadata field, where it may have 20 characters.
ATTEMPT_LABEL = "handbell-attempt"


def headers_for(table: SmtpSettings, attempt: str) -> dict[str, str]:
    headers = {}
    if table.configuration_set:
        headers["X-SES-CONFIGURATION-SET"] = table.configuration_set
    if table.provider == "ses":
        # A tag may hold no dot, and an attempt's id holds no hyphen.
        headers["X-SES-MESSAGE-TAGS"] = f"{ATTEMPT_LABEL}={attempt.replace('.', '-')}"
    if table.provider == "postmark":
        headers[f"X-PM-Metadata-{ATTEMPT_LABEL}"] = attempt
    return headers


def attempt_in_ses_tag(value: str) -> str:
    return value.replace("-", ".")
