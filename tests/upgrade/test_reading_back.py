"""After an upgrade, everything reads as it did under the release."""

from .support import Caller, assert_kept

# Release 0.1.0 went on listing these.
LEFT_THE_INBOX = {"withdrawn note", "replaced note"}


def test_what_a_release_stored_reads_back_and_its_keys_still_work(upgraded, release):
    keys = release.seen["keys"]
    with (
        Caller(upgraded, keys["operator"]) as operator,
        Caller(upgraded, keys["acme"]) as acme,
        Caller(upgraded, keys["revoked"]) as revoked,
    ):
        check_answers(operator, release)
        check_commands(upgraded, release)
        check_roles(acme, revoked, release)
        check_repeats(operator, release)


def check_answers(operator, release):
    for path, was in release.seen["answers"].items():
        now = operator.read(path)
        if "/inbox" in path:
            assert not LEFT_THE_INBOX & {item["body"] for item in now["items"]}
            assert now["unread"] == sum(item["read_at"] is None for item in now["items"])
            was, now = still_in_the_inbox(was), still_in_the_inbox(now)
        elif "explanation" in was:
            # It is advice, worded when it is asked for.
            assert now["explanation"] or not was["explanation"], path
            was = {field: value for field, value in was.items() if field != "explanation"}
        assert_kept(was, now, path)


def still_in_the_inbox(page):
    return [item for item in page["items"] if item["body"] not in LEFT_THE_INBOX]


def check_commands(site, release):
    commands = release.seen["commands"]
    assert_kept(commands["key list"], site.json("key", "list"), "key list")
    assert_kept(commands["dead-letters"], site.json("dead-letters"), "dead-letters")
    [was], [now] = commands["status"], site.json("status")
    for field in ("counts", "held", "rate_limited", "pauses", "dead_letters"):
        assert_kept(was[field], now[field], f"status {field}")


def check_roles(acme, revoked, release):
    requests = release.seen["requests"]
    own, globexs = (f"/v1/requests/{requests[key]['id']}" for key in ("due text", "paused post"))
    assert acme.get(own).status_code == 200
    assert acme.get(globexs).status_code == 404
    assert (
        acme.post(f"/v1/deliveries/{acme.delivery('refused text')['id']}/retry").status_code == 403
    )
    assert revoked.get(own).status_code == 401


def check_repeats(operator, release):
    before = operator.read("/v1/deliveries?limit=500")
    for key, body in release.bodies.items():
        response = operator.post("/v1/requests", json=body)
        assert response.status_code == 200, f"{key}: {response.text}"
        assert response.json()["id"] == release.seen["requests"][key]["id"]
    other_content = release.bodies["due text"] | {"data": {"text": "something else"}}
    assert operator.post("/v1/requests", json=other_content).status_code == 409
    assert operator.read("/v1/deliveries?limit=500") == before
