import pytest

from handbell.http.server import serving
from storage.access import keys

from .support import client_of


@pytest.fixture
def client(embedded):
    """With the tenant acme's key, on a site that is being served."""
    job_failed = {"channels": ["console"], "title": "{{ job }} failed", "body": "{{ error }}"}
    embedded.configure(types={"job_failed": job_failed})
    with serving(embedded.service), client_of(embedded.http_url, keys.create("acme")[1]) as client:
        yield client


@pytest.fixture
def operator(embedded, client):
    with client_of(embedded.http_url, keys.create(None)[1], tenant="acme") as operator:
        yield operator
