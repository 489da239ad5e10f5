"""Release 0.1.0 kept a provider's late word in events alone, and still allowed a retry."""

import pytest

from .release import RELEASES, Release
from .support import Caller

REPORT = """
    INSERT INTO events (delivery_id, number, kind, at, identity)
    SELECT id, 50, '{kind}', updated_at, 'SM1:{kind}' FROM deliveries
    WHERE status = 'failed' AND channel = 'text';
"""


@pytest.fixture
def release(engine, kind):
    [folder] = [folder for folder in RELEASES if folder.name == "0.1.0"]
    schema = "SET search_path = public;" if engine == "postgres" else ""
    return Release(folder / engine, more_sql=schema + REPORT.format(kind=kind))


@pytest.mark.parametrize(("kind", "status"), [("delivered", 409), ("undelivered", 202)])
def test_a_text_that_was_reported_delivered_is_not_retried(upgraded, release, kind, status):
    with Caller(upgraded, release.seen["keys"]["operator"]) as operator:
        failed = operator.delivery("refused text")
        assert failed["reason"].endswith("_but_reported_delivered") == (status == 409)
        assert operator.post(f"/v1/deliveries/{failed['id']}/retry").status_code == status
