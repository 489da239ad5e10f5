import pytest

from ..support.site import Site


@pytest.fixture
def on_postgres(tmp_path, postgres):
    """An installation on PostgreSQL, where transactions do overlap, with no RabbitMQ."""
    with Site(tmp_path, postgres.new_database()) as site:
        yield site
