"""Signing in and out, other sites, headers and bad input."""

import pytest

from storage.access import keys
from storage.engine import database

from .visitor import words

COOKIE = "handbell_session"


def is_signed_in(visitor):
    return 'name="key"' not in visitor.get("/").text


def test_a_key_signs_in_and_only_a_digest_of_the_cookie_is_stored(store, visit):
    visitor = visit(store)
    assert visitor.get("/").status_code == 200
    assert not is_signed_in(visitor)
    refused = visitor.post("/sign-in", data={"key": "hb_wrong"})
    assert (refused.status_code, dict(visitor.cookies)) == (401, {})
    assert "unknown, or was revoked" in words(refused)

    key, secret = keys.create(None)
    answer = visitor.post("/sign-in", data={"key": f" {secret}\n"}, follow_redirects=False)
    assert is_signed_in(visitor)
    cookie = answer.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Max-Age=43200"} <= set(cookie.split("; "))
    assert "Secure" not in cookie
    assert secret not in cookie
    [(digest, key_id, left)] = store.sql(
        "SELECT digest, key_id, expires_at - epoch_now() FROM sessions"
    )
    assert (digest, key_id) == (keys.digest(visitor.cookies[COOKIE]), key.id)
    assert 11.9 * 3600 < left <= 12 * 3600


def test_a_session_ends_on_sign_out_with_its_key_or_with_time(store, visit):
    leaving, revoked, old = (visit(store).sign_in() for _ in range(3))
    copy = visit(store)
    copy.cookies[COOKIE] = leaving.cookies[COOKIE]
    assert is_signed_in(copy)
    leaving.act("/sign-out")
    assert [is_signed_in(one) for one in (leaving, copy, revoked)] == [False, False, True]
    keys.revoke(revoked.key.id)
    assert [is_signed_in(one) for one in (revoked, old)] == [False, True]
    store.sql("UPDATE sessions SET expires_at = epoch_now() - 1")
    assert not is_signed_in(old)
    leaving.sign_in()
    assert store.sql("SELECT key_id FROM sessions") == [(leaving.key.id,)]


@pytest.mark.parametrize(
    ("http", "headers"),
    [({"public_url": "https://127.0.0.1"}, {}), ({}, {"X-Forwarded-Proto": "https"})],
)
def test_the_cookie_is_secure_behind_https(embedded, visit, http, headers):
    embedded.configure(http=http)
    form = {"key": keys.create(None)[1]}
    answer = visit(embedded).post("/sign-in", data=form, headers=headers, follow_redirects=False)
    assert "Secure" in answer.headers["set-cookie"].split("; ")


def test_signing_in_returns_to_the_page_asked_for_but_never_to_another_site(embedded, visit):
    visitor, secret = visit(embedded), keys.create(None)[1]
    assert 'name="next" value="/deliveries?q=u17"' in visitor.get("/deliveries?q=u17").text

    def lands_at(next):
        form = {"key": secret, "next": next}
        return visitor.post("/sign-in", data=form, follow_redirects=False).headers["location"]

    assert lands_at("/deliveries?q=u17") == "/deliveries?q=u17"
    for next in ("//other.invalid", "/\\other.invalid", "https://other.invalid", "/a\r\nX: y"):
        assert lands_at(next) == "/"


def test_a_form_from_another_site_does_nothing(embedded, visit):
    operator, stranger = visit(embedded).sign_in(), visit(embedded)
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        pausing = operator.post("/pause", data={"token": operator.token}, headers=headers)
        entering = stranger.post("/sign-in", data={"key": keys.create(None)[1]}, headers=headers)
        leaving = operator.post("/sign-out", headers=headers)
        assert {pausing.status_code, entering.status_code, leaving.status_code} == {403}
    assert not is_signed_in(stranger)
    assert embedded.sql("SELECT * FROM pauses") == []
    operator.post("/pause", data={"token": operator.token}, headers={"Origin": embedded.http_url})
    assert len(embedded.sql("SELECT * FROM pauses")) == 1


def test_every_action_needs_a_session_and_that_sessions_token(embedded, visit):
    operator, other = visit(embedded).sign_in(), visit(embedded).sign_in()
    result = embedded.submit()
    id = result["notices"][0]["deliveries"][0]["id"]
    actions = [f"/deliveries/{id}/retry", f"/deliveries/{id}/resolve", "/pause", "/resume"]
    for path in [*actions, f"/requests/{result['id']}/withdraw"]:
        for form in ({}, {"token": other.token}, {"token": "é"}):
            assert operator.post(path, data=form).status_code == 403
        assert 'name="key"' in visit(embedded).post(path, data={"token": other.token}).text
    assert embedded.delivery(id).status == "queued"
    assert embedded.sql("SELECT * FROM pauses") == []


def test_every_answer_has_a_strict_policy_and_errors_are_pages(embedded, visit):
    visitor = visit(embedded).sign_in()
    paths = {"/": 200, "/deliveries?status=x": 400, "/notices/x": 404, "/x": 404, "/sign-out": 405}
    for path, status in paths.items():
        answer = visitor.get(path)
        assert answer.status_code == status
        assert answer.headers["content-type"] == "text/html; charset=utf-8"
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["x-content-type-options"] == "nosniff"
        policy = answer.headers["content-security-policy"]
        assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy
        assert "script" not in policy


def test_the_api_keeps_its_paths_its_errors_and_its_document(embedded, visit):
    visitor = visit(embedded).sign_in()
    for path, status in {"/v1/x": 404, "/v1/requests": 405, "/v1/deliveries": 401}.items():
        answer = visitor.get(path)
        assert answer.status_code == status
        assert answer.headers["content-type"] == "application/problem+json"
    documented = {path.split("/")[1] for path in visitor.get("/openapi.json").json()["paths"]}
    assert documented <= {"v1", "hooks", "healthz", "readyz", "openapi.json", "inbox.js"}


def test_odd_text_is_refused_or_matches_nothing(store, visit):
    visitor = visit(store).sign_in()
    store.queue()
    for field in ("q", "by", "tenant", "reason", "status", "channel", "before"):
        for text in ("%00", "x" * 201):
            assert visitor.get(f"/deliveries?{field}={text}").status_code == 400
    for text in ("%ff%ed%a0%80", "%25", "%25s", "%3F", "'--", "%5C"):
        for field in ("q", "tenant", "reason"):
            assert "#dlv_" not in visitor.get(f"/deliveries?{field}={text}").text
        assert visitor.get(f"/deliveries?q=ops&before={text}").status_code == 200
        assert visitor.get(f"/notices/{text}").status_code == 404
    assert visitor.get("/notices/%00").status_code == 400
    assert visitor.get("/deliveries?reason=%00&reason=a").status_code == 400
    assert visitor.act("/pause?tenant=%00").status_code == 400
    assert visitor.post("/sign-in", content=b"key=%00").status_code == 400
    assert visitor.post("/sign-in", content=b"key=\xff\xfe").status_code == 401
    assert visitor.post("/sign-in", content=b"key=" + b"x" * 17_000).status_code == 413


def test_a_database_that_does_not_answer_is_named_on_a_page(embedded, visit):
    visitor = visit(embedded).sign_in()
    database.open_database(f"sqlite:///{embedded.folder}")  # A folder cannot be opened.
    answer = visitor.get("/")
    assert answer.status_code == 503
    assert "The database is unavailable" in words(answer)
