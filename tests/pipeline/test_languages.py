"""One request to people in four languages, as each provider receives it."""

from handbell.standins import SmtpStandIn

BODY = "{{ due | date('long') }} {{ due | time('short') }} {{ amount | money('EUR') }}"
PEOPLE = [
    ("en-US", "America/New_York", "Due: February 28, 2027 9:30 PM €1,234.50"),
    ("fr-CA", "America/Toronto", "Échéance: 28 février 2027 21 h 30 1 234,50 €"),
    ("de", "Europe/Berlin", "Fällig: 1. März 2027 03:30 1.234,50 €"),
    ("ja", "Asia/Tokyo", "期限: 2027年3月1日 11:30 €1,234.50"),
]
LEADS = {"fr": "Échéance", "de": "Fällig", "ja": "期限"}


def test_each_gets_their_own_words_date_and_amount_on_every_channel(site):
    to = [
        {
            "person": locale,
            "locale": locale,
            "timezone": zone,
            "email": f"p{number}@example.com",
            "phone": f"+1202555015{number}",
            "slack_user": f"U0P{number}",
        }
        for number, (locale, zone, _) in enumerate(PEOPLE)
    ]
    renewal = {
        "channels": ["console", "email", "text", "slack"],
        "body": f"Due: {BODY}",
        "locales": {locale: {"body": f"{lead}: {BODY}"} for locale, lead in LEADS.items()},
    }
    with SmtpStandIn() as relay:
        site.configure(channels={"email": relay.table()}, types={"renewal": renewal})
        site.cli("connect", "slack", "--tenant", "default", stdin="xoxb-default")
        data = {"due": "2027-03-01T02:30:00Z", "amount": 1234.5}
        result = site.submit(type="renewal", to=to, data=data)
        with site.worker():
            site.wait_until_settled()

    mails = {one.parsed()["To"]: one.parsed().get_body(["plain"]) for one in relay.mails}
    texts = {one.to: one.body for one in site.twilio.messages}
    for person, notice, (_, _, words) in zip(to, result["notices"], PEOPLE, strict=True):
        deliveries = {one["channel"]: site.delivery(one["id"]) for one in notice["deliveries"]}
        conversation = deliveries["slack"].attempt.destination
        [post] = [post.text for post in site.slack.posts if post.channel == conversation]
        inbox = site.words(deliveries["console"].id).body
        arrived = [inbox, mails[person["email"]].get_content(), texts[person["phone"]], post]
        assert [" ".join(one.split()) for one in arrived] == [words] * 4
    assert [n["deliveries"][2]["segments"] for n in result["notices"]] == [1] * 4
