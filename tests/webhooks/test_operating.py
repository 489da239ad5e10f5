"""A webhook's settings, commands and metrics."""

import pytest
import tomli_w

from channels.config import parse_settings
from notices.errors import SetupError

from ..monitoring.test_metrics import endpoint
from .support import configure, tell

GOOD = {"url": "https://app.invalid/private?to=a@b", "secret_env": "SECRET"}


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("app", {"url": "ftp://app.invalid/private"}, "webhooks.app.url: must be an http"),
        ("app", {"url": "https://me:private@app.invalid/"}, "webhooks.app.url: .* no user"),
        ("app", {"url": "https://app.invalid/private x"}, "webhooks.app.url"),
        ("app", {"secret_env": "whsec_private+="}, "webhooks.app.secret_env: must be the name"),
        ("app", {"events": []}, "webhooks.app.events: must not be empty"),
        ("app", {"events": ["delivery.faild"]}, "did you mean 'delivery.failed'"),
        ("app", {"event": []}, "did you mean 'events'"),
        ("a,b", {}, "webhooks.a,b: must be 1 to 64 letters"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(name, fields, words):
    config = {"webhooks": {"good": GOOD, name: GOOD | fields}}
    with pytest.raises(SetupError, match=words) as refusal:
        parse_settings(tomli_w.dumps(config).encode())
    assert "private" not in str(refusal.value)


def test_a_missing_or_weak_secret_stops_a_worker_and_fails_the_check(embedded, receiver):
    configure(embedded, receiver)
    assert "WEBHOOK_SECRET" in embedded.cli("run", exit=1, WEBHOOK_SECRET="").stderr
    checked = embedded.cli("check", exit=1, WEBHOOK_SECRET="whsec_c2hvcnQ=")
    assert "at least 24 bytes" in checked.stdout and "webhooks.app" in checked.stderr
    assert "c2hvcnQ" not in checked.stdout and not receiver.calls


def test_the_commands_and_the_metric_show_the_lag_and_only_the_origin(embedded, receiver):
    configure(embedded, receiver)
    embedded.clock.advance(-600)
    tell(embedded, ["ana"])
    embedded.clock.advance(600)
    replay = ("webhook", "replay", "--since", "2020-01-01T00:00:00Z")
    assert embedded.json(*replay, "app") == [{"webhook": "app", "events": 1}]
    assert "did you mean 'app'" in embedded.cli(*replay, "ap", exit=1).stderr
    listed = embedded.cli("webhook", "list").stdout
    assert "127.0.0.1" in listed and "private" not in listed
    assert "app: ok, 6" in embedded.cli("status").stdout
    with endpoint(embedded.service) as scrape:
        assert 600 <= scrape()("webhook_lag_seconds", webhook="app") < 700
