"""Plain words for Twilio's codes, and those that suppress a number."""

from channels.proving import Advice
from notices.meaning import each, of_address, of_message, of_recipient, of_setup, passing
from notices.suppression import Cause

# The second is for other providers' adapters.
SUPPRESSES = dict.fromkeys(("21610", "opted_out"), Cause.REFUSAL)

_CORRECT_SENDER = "Correct the sender in [channels.text]."
_SEE_CONSOLE = "Twilio's console says why, and how to lift that."

FAILURES = {
    # The account is at fault, or its sender.
    **each(
        "20003 20008 20404 http_401",
        of_setup(
            "Twilio does not accept the account's credentials.",
            "Correct account_sid and the auth token in [channels.text], and use the live ones.",
        ),
    ),
    **each(
        "10001 20005 20006 20403 30002",
        of_setup("The Twilio account is suspended, or is not allowed to send.", _SEE_CONSOLE),
    ),
    **each(
        "30023 30027 30454 63038",
        of_setup(
            "The Twilio account has reached a limit on its texts.",
            "Wait for the limit to reset, or ask Twilio to raise it.",
        ),
    ),
    **each(
        "21212 21603 21660 21661 21701 21704 21705",
        of_setup("Twilio cannot send from the sender that Handbell names.", _CORRECT_SENDER),
    ),
    "21609": of_setup(
        "Twilio refuses the address for its callbacks.", "Correct public_url in [http]."
    ),
    **each(
        "21606 21612 21659 21703",
        of_setup(
            "Twilio cannot send to this number from the sender.",
            "If every text fails so, correct the sender in [channels.text].",
        ),
    ),
    **each(
        "30032 30034 30035",
        of_setup("The sender is not registered for US numbers.", "Register it with Twilio."),
    ),
    "21408": of_setup(
        "The Twilio account may not text this number's country.",
        "Allow the country in Twilio's messaging geo permissions.",
    ),
    "21608": of_setup(
        "The Twilio account is a trial, which texts only verified numbers.",
        "Verify the number with Twilio, or upgrade the account.",
    ),
    "30450": of_setup("Twilio blocked the text.", _SEE_CONSOLE),
    # The number is at fault, or the text.
    **each("21211 21604", of_address("Twilio says that the number is not valid.")),
    **each("21614 30006", of_address("The number is not a mobile.")),
    "21266": of_address("The number is the sender's own."),
    "21268": of_address("The number is premium-rate."),
    "30005": of_address("The carrier does not know the number."),
    "30004": of_recipient("Texts to the number are blocked."),
    **dict.fromkeys(
        SUPPRESSES,
        of_recipient("The person has opted out of texts, and must text START to get them again."),
    ),
    "21602": of_message("The text is empty."),
    **each("21617 30019", of_message("The text is too long.", "Shorten it")),
    "30007": of_message("The text was filtered out as unwanted."),
    # Neither is.
    **each(
        "20429 21611 30001 30017 30022",
        passing("Twilio or the carrier had more texts than it could take."),
    ),
    "30003": passing("The handset could not be reached."),
    "30036": passing("The text waited at Twilio for too long."),
    **each(
        "30008 undelivered failed canceled",
        passing("Twilio did not deliver it, and gave no cause."),
    ),
}
DOUBTS = {
    "no_callback_yet": passing(
        "Only Twilio's callback can tell, and none has come.", "It may still come."
    ),
    "no_public_url": of_setup(
        "Only Twilio's callback could tell, and none was asked for.",
        "For later texts, set public_url in [http].",
    ),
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
