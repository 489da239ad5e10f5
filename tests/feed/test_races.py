"""A reader that follows the cursor gets each event once, however transactions race."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from storage.engine import database

from ..api.support import served
from ..support.waiting import wait_until
from ..timing.support import delivery_ids, text_type

WRITERS, EACH = 8, 25


def test_with_eight_writers_one_held_open_and_a_reader_that_restarts(store):
    store.configure(types={"note": text_type(channels=["console"])})
    holding, may_commit = Event(), Event()

    def write(times):
        results = [store.submit(type="note", to=[{"person": "ana"}]) for _ in range(times)]
        return [id for result in results for id in delivery_ids(result, "console")]

    def hold_open():
        with database.transaction():
            ids = write(1)
            holding.set()
            assert may_commit.wait(60)
        return ids

    seen, query = [], {"limit": 7}

    def read_until(count):
        with served(store) as api:

            def has_enough():
                page = api.operator.get("/v1/events", params=query).raise_for_status().json()
                seen.extend(one["data"]["delivery"] for one in page["items"])
                query["after"] = page["next_cursor"]
                return len(seen) >= count and page

            return wait_until(has_enough)

    with ThreadPoolExecutor(WRITERS + 1) as threads:
        held = threads.submit(hold_open)
        assert holding.wait(30)
        writers = [threads.submit(write, EACH) for _ in range(WRITERS)]
        if store.database_url:  # Others pass it, and are read. SQLite has one writer at a time.
            # They would queue for the row of the counters that it happens to hold.
            read_until(1)
        may_commit.set()
        read_until(100)
        written = [id for one in (held, *writers) for id in one.result()]
    assert not read_until(len(written))["has_more"]
    assert sorted(seen) == sorted(written)
