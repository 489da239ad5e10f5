import pytest
from hypothesis import settings

from .support.servers import start_postgres, start_rabbitmq
from .support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with start_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def rabbitmq():
    with start_rabbitmq() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    """An installation on SQLite and the in-process broker."""
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def servers(tmp_path, postgres, rabbitmq):
    """An installation on PostgreSQL and RabbitMQ."""
    database, broker = postgres.new_database(), rabbitmq.new_vhost()
    with Site(tmp_path, database, broker) as site:
        yield site
    rabbitmq.drop_vhost(broker)


@pytest.fixture(params=["embedded", "servers"])
def site(request):
    """Each back end in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """Each database in turn, for tests that need no RabbitMQ."""
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    with Site(tmp_path, url) as site:
        yield site
