import pytest

from ..support.site import Site
from .release import RELEASES, Release


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request):
    return request.param


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, engine):
    return Release(request.param / engine)


@pytest.fixture
def upgraded(request, tmp_path, engine, release):
    """Today's code, serving HTTP on what the release left. No worker runs yet."""
    with Site(tmp_path) as site:
        home = release.install(site)
        if engine == "sqlite":
            release.load_sqlite(home)
        else:
            rabbitmq = request.getfixturevalue("rabbitmq")
            site.database_url = request.getfixturevalue("postgres").new_database()
            site.broker_url = rabbitmq.new_vhost()
            request.addfinalizer(lambda: rabbitmq.drop_vhost(site.broker_url))
            site.environment["HANDBELL_DATABASE_URL"] = site.database_url
            site.environment["HANDBELL_BROKER_URL"] = site.broker_url
            release.load_postgres(site.database_url)
            release.load_broker(site.broker_url)
            site.cli("migrate")
        site.spawn("handbell", "serve", ready="serving HTTP")
        yield site
