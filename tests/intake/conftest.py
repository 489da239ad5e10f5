import pytest

from ..support.site import Site


@pytest.fixture
def on_postgres(tmp_path, migrated_postgres):
    """An installation on PostgreSQL, where transactions do overlap, with no RabbitMQ."""
    with Site(tmp_path, migrated_postgres) as site:
        yield site
