"""A caller of the HTTP API, and what it means for an answer to have kept its word."""

from datetime import datetime, timedelta

import httpx

from ..support.waiting import wait_until
from .release import TIMESTAMP

# A time that was moved past 2038 can round to the next microsecond.
_ROUNDING = timedelta(microseconds=1)


class Caller(httpx.Client):
    def __init__(self, site, secret):
        headers = {"Authorization": f"Bearer {secret}"}
        super().__init__(base_url=site.http_url, headers=headers, timeout=60, trust_env=False)

    def read(self, path):
        response = self.get(path)
        assert response.status_code == 200, f"{path}: {response.text}"
        return response.json()

    def delivery(self, key):
        """The newest one of the request with that key."""
        return self.read(f"/v1/deliveries?key={key}")["items"][0]

    def wait_for(self, key, status):
        wait_until(lambda: self.delivery(key)["status"] == status, what=f"{key} to be {status}")
        return self.delivery(key)


def assert_kept(was, now, where):
    """Fields may have been added. None may have changed or gone."""
    if isinstance(was, dict):
        for field, value in was.items():
            assert field in now, f"{where}: {field} is gone"
            assert_kept(value, now[field], f"{where} {field}")
    elif isinstance(was, list):
        assert len(now) == len(was), where
        for number, (old, new) in enumerate(zip(was, now, strict=True)):
            assert_kept(old, new, f"{where} {number}")
    elif isinstance(was, str) and TIMESTAMP.fullmatch(was):
        assert abs(datetime.fromisoformat(now) - datetime.fromisoformat(was)) <= _ROUNDING, where
    else:
        assert (type(now), now) == (type(was), was), where
