import pytest

from handbell.standins import SlackStandIn

from .support import slack_adapter
from .tls import certificate, slack_over_tls


@pytest.fixture
def slack():
    with SlackStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def adapter(slack):
    return slack_adapter(slack.url)


@pytest.fixture(autouse=True)
def no_proxy_is_inherited(monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    pem = certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with slack_over_tls(pem) as both:
        yield both
