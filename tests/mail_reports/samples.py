"""Reports as relays write them."""

import json

ADDRESS = "zoe@example.com"
SUBSCRIBE_URL = (
    "https://sns.eu-west-1.amazonaws.com/?Action=ConfirmSubscription"
    "&TopicArn=arn:aws:sns:eu-west-1:123456789012:mail&Token=2336412f37fb"
)


def multipart(*parts, boundary="B/1.relay"):
    body = "".join(f"\n--{boundary}\nContent-Type: {kind}\n\n{text}\n" for kind, text in parts)
    head = f'Content-Type: multipart/report;\n\tboundary="{boundary}"\n'
    return f"{head}{body}\n--{boundary}--\n".replace("\n", "\r\n").encode()


def quoted(attempt, body="Hello"):
    return "message/rfc822", f"To: {ADDRESS}\nMessage-ID:\n <{attempt}@example.com>\n\n{body}"


def fate(action, status):
    return f"Final-Recipient: rfc822; {ADDRESS}\nAction: {action}\nStatus: {status}"


def notice(attempt, action="failed", status="5.1.1", envelope=None, more=(), body="Hello"):
    own = "Reporting-MTA: dns; relay.test" + f"\nOriginal-Envelope-Id: {envelope}" * bool(envelope)
    return multipart(
        ("text/plain", "This is the mail system."),
        ("message/delivery-status", "\n\n".join([own, fate(action, status), *more])),
        quoted(attempt, body),
    )


def feedback(attempt, kind="abuse"):
    return multipart(("message/feedback-report", f"Feedback-Type: {kind}"), quoted(attempt))


def auto_reply(attempt):
    return f"Auto-Submitted: auto-replied\nIn-Reply-To: <{attempt}@example.com>\n\nAway.".encode()


def encoded(document):
    return json.dumps(document).encode()


def ses_event(attempt, kind, **details):
    mail = {
        "messageId": "0100-ab-000000",
        "tags": {"handbell-attempt": [attempt.replace(".", "-")]},
    }
    return {"eventType": kind, "mail": mail, kind.lower(): details}


def ses(attempt, kind, **details):
    message = json.dumps(ses_event(attempt, kind, **details))
    return encoded({"Type": "Notification", "Message": message})


def ses_bounce(attempt, kind, subtype, **recipient):
    recipients = [{"emailAddress": ADDRESS, **recipient}]
    return ses(
        attempt, "Bounce", bounceType=kind, bounceSubType=subtype, bouncedRecipients=recipients
    )


def subscription(url=SUBSCRIBE_URL):
    return encoded({"Type": "SubscriptionConfirmation", "SubscribeURL": url})


def postmark(attempt, record, **fields):
    return encoded({"RecordType": record, "Metadata": {"handbell-attempt": attempt}, **fields})
