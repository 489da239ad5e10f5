"""Changing the key that encrypts tenants' tokens."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2
import pytest

from notices.errors import SetupError
from notices.secret import Secret
from storage.engine import database
from storage.workspaces import StoredWorkspaces

from ..support.waiting import wait_until

OLD, NEW = "a long random string, for tests", "another long string, newly made"
ROOMS = {"ops": "C0THEIRS"}
# The token xoxb-acme, as version 0.1.0 stored it for the tenant acme under the key OLD.
RELEASED = "fpZLKyaMJKDbUgUDfQ/IUTjsCvtb2u9cTGDLQVr3GDMzd0Pyew=="


def holding(key, previous=None):
    """The stored connections, as a process with these keys sees them."""
    secrets = [Secret("key_env", "KEY", {"KEY": one}) for one in (key, previous) if one]
    return StoredWorkspaces(*secrets)


def tokens(workspaces):
    found = workspaces.slack_workspaces(workspaces.tenants())
    return {tenant: workspace.token() for tenant, workspace in found.items()}


def changing(site, key, previous):
    """The variables of a process that has both keys."""
    site.configure(channels={"slack": {"previous_encryption_key_env": "OLD_KEY"}})
    return {"HANDBELL_ENCRYPTION_KEY": key, "OLD_KEY": previous}


def test_a_token_that_the_first_release_stored_opens_and_can_be_rekeyed(store):
    store.sql("INSERT INTO slack_workspaces VALUES ('acme', ?, '{}')", RELEASED)
    assert tokens(holding(OLD)) == tokens(holding(NEW, OLD)) == {"acme": "xoxb-acme"}
    keys = changing(store, NEW, OLD)
    assert store.json("rekey", **keys) == [{"rekeyed": 1, "unreadable": []}]
    assert store.json("rekey", **keys) == [{"rekeyed": 0, "unreadable": []}]
    assert tokens(holding(NEW)) == {"acme": "xoxb-acme"}


def test_the_manuals_steps_change_the_key_under_running_workers_and_hold_nothing(servers):
    connected, sent = {}, []

    def connect(tenant, workspaces):
        workspaces.put(tenant, f"xoxb-{tenant}", ROOMS)
        connected[tenant] = f"xoxb-{tenant}"

    def everyone_is_served():
        for tenant, token in connected.items():
            servers.queue(type="chat", tenant=tenant)
            sent.append(token)
        servers.wait_until_settled()

    def roll(old_worker, variables, meanwhile):
        """The new worker runs beside the old one, and then the old one stops."""
        new_worker = servers.spawn_worker(**variables)
        meanwhile()
        everyone_is_served()
        old_worker.terminate()
        assert old_worker.wait(60) == 0
        return new_worker

    connect("acme", holding(OLD))
    worker = servers.spawn_worker()
    keys = changing(servers, OLD, NEW)
    worker = roll(worker, keys, lambda: connect("globex", holding(OLD, NEW)))
    keys = changing(servers, NEW, OLD)
    worker = roll(worker, keys, lambda: connect("initech", holding(NEW, OLD)))

    rekey = servers.spawn("handbell", "rekey", ready=None, **keys)
    wait_until(lambda: everyone_is_served() or rekey.poll() is not None)
    assert (rekey.returncode, "2 tokens" in rekey.log.read_text()) == (0, True)

    servers.configure(channels={"slack": {"previous_encryption_key_env": None}})
    roll(worker, {"HANDBELL_ENCRYPTION_KEY": NEW}, lambda: None)
    assert tokens(holding(NEW)) == connected
    assert sorted(post.token for post in servers.slack.posts) == sorted(sent)
    assert "unreadable_token" not in servers.logs()


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_killed_rekey_loses_nothing_and_the_next_finishes(store):
    expected, old = {f"t{n:03}": f"xoxb-{n}" for n in range(150)}, holding(OLD)
    for tenant, token in expected.items():
        old.put(tenant, token, ROOMS)
    keys = changing(store, NEW, OLD)
    with closing(psycopg2.connect(store.database_url)) as rival:
        rival.cursor().execute("SELECT 1 FROM slack_workspaces WHERE tenant = 't120' FOR UPDATE")
        rekey = store.spawn("handbell", "rekey", ready=None, **keys)
        wait_until(_waits_for_a_lock)
        store.kill(rekey)
    assert tokens(holding(NEW, OLD)) == expected
    [result] = store.json("rekey", **keys)
    assert 0 < result["rekeyed"] < len(expected)
    assert tokens(holding(NEW)) == expected


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
@pytest.mark.parametrize("key", [OLD, NEW])
def test_a_token_that_is_replaced_or_removed_during_a_rekey_stays_so(store, key):
    for tenant in ("acme", "globex"):
        holding(OLD).put(tenant, "xoxb-first", ROOMS)
    with ThreadPoolExecutor() as threads, database.transaction():
        holding(key).put("acme", "xoxb-second", {"dev": "C0DEV"})
        holding(key).remove("globex")
        rekey = threads.submit(holding(NEW, OLD).rekey)
        wait_until(lambda: threads.submit(_waits_for_a_lock).result())
    assert rekey.result().unreadable == []
    assert tokens(holding(NEW)) == {"acme": "xoxb-second"}
    assert holding(NEW).slack_workspaces(["acme"])["acme"].rooms == {"dev": "C0DEV"}


def _waits_for_a_lock():
    sql = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = {}"
    return database.rows(sql.format("current_database()"))


def test_tokens_that_neither_key_opens_are_named_and_left_as_they_are(embedded):
    holding(OLD).put("acme", "xoxb-acme", ROOMS)
    holding("a key that was lost").put("globex", "xoxb-globex", ROOMS)
    embedded.sql("INSERT INTO slack_workspaces VALUES ('initech', 'damaged', '{}')")
    done = embedded.cli("rekey", exit=1, **changing(embedded, NEW, OLD))
    assert "1 token." in done.stdout
    assert "'globex', 'initech'" in done.stderr
    found = holding(NEW, "a key that was lost").slack_workspaces(["acme", "globex", "initech"])
    assert (found["acme"].token(), found["globex"].token()) == ("xoxb-acme", "xoxb-globex")
    with pytest.raises(SetupError, match="not the key of a stored token"):
        found["initech"].token()


@pytest.mark.parametrize(("previous", "cause"), [("", "export OLD_KEY"), ("x", "OLD_KEY is too")])
def test_a_previous_key_that_is_named_must_be_there(embedded, previous, cause):
    keys = changing(embedded, NEW, previous)
    for command in ("reconcile", "rekey"):
        assert cause in embedded.cli(command, exit=1, **keys).stderr
