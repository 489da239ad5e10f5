import pytest

from handbell.standins import SlackStandIn

from .support import slack_adapter


@pytest.fixture
def slack():
    with SlackStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def adapter(slack):
    return slack_adapter(slack.url)
