"""What `handbell check` says of the address that Twilio must call."""

import pytest

from channels.text.twilio_reports import why_unreachable


def test_an_address_that_twilio_refuses_fails_the_check(embedded):
    embedded.configure(http={"public_url": "https://notify_api.example.com"})
    assert "underscore" in embedded.cli("check", exit=1).stdout


@pytest.mark.parametrize(
    "host", ["localhost:8025", "127.0.0.1", "[::1]", "192.168.1.7", "api", "handbell.internal"]
)
def test_twilio_cannot_call_a_local_host_though_a_stand_in_can(host):
    assert why_unreachable(f"http://{host}", "https://twilio.example.com")
    assert not why_unreachable(f"http://{host}", "http://127.0.0.1:8091")


def test_a_public_host_passes():
    assert not why_unreachable("https://notify.example.com/handbell", "https://twilio.example.com")
