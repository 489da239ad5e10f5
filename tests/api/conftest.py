import pytest

from .support import served


@pytest.fixture
def api(embedded):
    with served(embedded) as api:
        yield api


@pytest.fixture
def each_api(store):
    """On each database in turn."""
    with served(store) as api:
        yield api
