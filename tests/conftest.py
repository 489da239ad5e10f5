import gc
import os
import signal

import pytest
from hypothesis import settings

from .support.servers import start_postgres, start_rabbitmq
from .support.site import Site
from .support.templates import PostgresTemplate, SqliteTemplate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Many images set this, and each `handbell` that a test starts would compile its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not walk it."""
    gc.freeze()


@pytest.fixture(scope="session")
def postgres():
    """Shared, so a test that stops or kills a server starts its own."""
    with start_postgres(durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def rabbitmq():
    with start_rabbitmq() as server:
        yield server


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    return SqliteTemplate(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def postgres_template(postgres):
    return PostgresTemplate(postgres)


@pytest.fixture
def migrated_postgres(postgres_template):
    """The URL of a database that is ready for a site."""
    with postgres_template.copy() as url:
        yield url


@pytest.fixture
def embedded(tmp_path, sqlite_template):
    """An installation on SQLite and the in-process broker."""
    sqlite_template.copy_into(tmp_path)
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def servers(tmp_path, migrated_postgres, rabbitmq):
    """An installation on PostgreSQL and RabbitMQ."""
    broker = rabbitmq.new_vhost()
    with Site(tmp_path, migrated_postgres, broker) as site:
        yield site
    rabbitmq.drop_vhost(broker)


@pytest.fixture(params=["embedded", "servers"])
def site(request):
    """Each back end in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """Each database in turn, for tests that need no RabbitMQ."""
    url = None
    if request.param == "sqlite":
        request.getfixturevalue("sqlite_template").copy_into(tmp_path)
    else:
        url = request.getfixturevalue("migrated_postgres")
    with Site(tmp_path, url) as site:
        yield site
