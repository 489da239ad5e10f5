"""Usage begins with what an earlier release had sent."""

import pytest

from .release import RELEASES, Release
from .support import Caller
from .test_late_word import REPORT


@pytest.fixture
def release(engine):
    """With late word that its failed text arrived after all."""
    [folder] = [folder for folder in RELEASES if folder.name == "0.1.0"]
    schema = "SET search_path = public;" if engine == "postgres" else ""
    return Release(folder / engine, more_sql=schema + REPORT.format(kind="delivered"))


def test_what_providers_took_before_the_upgrade_is_counted(upgraded, release):
    with Caller(upgraded, release.seen["keys"]["operator"]) as operator:
        old = operator.get("/v1/deliveries?limit=500").json()["items"]
        taken = [
            one
            for one in old
            if one["channel"] != "console"
            and (one["status"] in ("sent", "delivered") or "_but_" in (one["reason"] or ""))
        ]
        months = {one["updated_at"][:7] for one in taken}
        rows = [
            row
            for month in months
            for row in operator.get(f"/v1/usage/tenants?month={month}").json()["items"]
        ]
    counted = [(row["tenant"], row["channel"]) for row in rows for _ in range(row["messages"])]
    assert sorted(counted) == sorted((one["tenant"], one["channel"]) for one in taken)
    assert {"text", "hq"} <= {row["channel"] for row in rows}
    for row in rows:
        assert row["segments"] == (row["messages"] if row["channel"] == "text" else 0)
