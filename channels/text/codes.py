"""Plain words for Twilio's codes, and those that suppress a number."""

from channels.proving import Advice
from notices.suppression import Cause

# The second is for other providers' adapters.
SUPPRESSES = dict.fromkeys(("21610", "opted_out"), Cause.REFUSAL)

FAILURES = {
    **dict.fromkeys(
        ("21606", "21659", "21703"),
        "Twilio cannot send to this number from your sender. If every text fails so, "
        "correct the sender in [channels.text], then retry.",
    ),
    **dict.fromkeys(
        ("30032", "30034", "30035"),
        "The sender is not registered for US numbers. Register it with Twilio, then retry.",
    ),
    "21211": "Twilio says that the number is not valid.",
    **dict.fromkeys(
        SUPPRESSES,
        "The person has opted out of texts, and must text START to get them again. "
        "Texts to the number are skipped for 24 hours, or until Handbell hears that START.",
    ),
    "21614": "The number is not a mobile.",
    "30003": "The handset could not be reached.",
}
DOUBTS = {
    "no_callback_yet": "Only Twilio's callback can tell, and none has come.",
    "no_public_url": "Only Twilio's callback could tell, and that needs public_url in [http].",
}
ADVICE = Advice(
    never_looked_up=DOUBTS.keys(),
    reports_need="Callbacks need the built-in Twilio adapter, and public_url in [http].",
    if_no_report="See that `handbell run` or `handbell serve` is running, and that your proxy "
    "forwards /hooks/twilio under public_url to it. Twilio's error log shows each failed call.",
    if_report_refused="The signature probably did not match. Use the account's primary auth "
    "token, give the workers and the HTTP server the same token and public_url, and have the "
    "proxy leave the query and the body unchanged.",
)
