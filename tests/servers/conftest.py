import pytest

from ..support.relay import Relay
from ..support.site import Site


@pytest.fixture
def to_database(postgres):
    with Relay(postgres.new_database()) as relay:
        yield relay


@pytest.fixture
def to_broker(rabbitmq):
    url = rabbitmq.new_vhost()
    with Relay(url) as relay:
        yield relay
    rabbitmq.drop_vhost(url)


@pytest.fixture
def relayed(tmp_path, to_database):
    """An installation with short deadlines, whose PostgreSQL is behind `to_database`."""
    with Site(tmp_path, f"{to_database.url}?connect_timeout=1") as site:
        yield site
