"""Retry, resolve, withdraw, pause and resume, and what a tenant may see and do."""

from handbell import actions
from notices.channel import Channel
from notices.status import Status
from notices.times import timestamp
from storage import inbox_marks
from storage.queue import pauses
from storage.reads import history

from .visitor import PERSON, ambiguous, failed, words


def test_a_retry_is_confirmed_made_once_and_signed_with_the_keys_id(store, visit):
    id, operator = failed(store), visit(store).sign_in()
    assert f"/deliveries/{id}/retry" in operator.get(f"/deliveries/{id}").text
    assert "Retry this delivery?" in operator.read(f"/deliveries/{id}/retry")
    assert operator.listed() == [id]
    answer = operator.confirm(f"/deliveries/{id}/retry")
    assert "The retry is queued" in words(answer)
    assert f"/deliveries/{id}/retry" not in answer.text
    operator.act(f"/deliveries/{id}/retry")
    new, old = map(store.delivery, operator.listed())
    assert (new.retry_of, new.operator, new.status) == (id, operator.key.id, "queued")
    assert old.status == "failed"


def test_a_retry_that_cannot_work_is_not_offered_and_says_why(embedded, visit):
    id, operator = embedded.queue(to=[{"room": "unmapped"}]), visit(embedded).sign_in()
    assert "/retry" not in operator.get(f"/deliveries/{id}").text
    path = f"/deliveries/{id}/retry"
    for answer in (operator.get(path), operator.act(path)):
        assert answer.status_code == 409
        assert "It would be skipped again (no_mapping)" in words(answer)


def test_a_doubt_is_resolved_as_the_operator_says_and_only_once(store, visit):
    id, operator = ambiguous(store), visit(store).sign_in()
    path = f"/deliveries/{id}/resolve"
    assert "handbell resolve" not in operator.read(f"/deliveries/{id}")
    assert operator.confirm(path, status="queued").status_code == 400
    assert f"Resolved by an operator (by {operator.key.id})" in words(
        operator.confirm(path, status="failed")
    )
    assert operator.get(path).status_code == 409
    assert operator.act(path, status="delivered").status_code == 409
    assert (store.delivery(id).status, store.delivery(id).operator) == ("failed", operator.key.id)


def test_a_tenant_withdraws_its_own_request_and_no_other(store, visit):
    own, other = store.queue(tenant="acme"), store.queue(tenant="globex")
    own_path, other_path = (f"/requests/{history.entry(id).request.id}" for id in (own, other))
    acme = visit(store).sign_in("acme")
    assert "cancels 1 queued delivery" in acme.read(f"{own_path}/withdraw")
    assert store.delivery(own).status == "queued"
    assert "hq cancelled" in words(acme.confirm(f"{own_path}/withdraw"))
    assert acme.act(f"{other_path}/withdraw").status_code == 404
    assert [store.delivery(id).status for id in (own, other)] == ["cancelled", "queued"]


def test_a_pause_is_confirmed_with_its_scope_and_lifted(store, visit):
    store.queue_many("ab", tenant="a&b")
    store.queue(tenant="globex")
    operator, scope = visit(store).sign_in(), "?tenant=a%26b&channel=hq"
    assert "Pause hq for a&b? This holds back 2 queued" in operator.read(f"/pause{scope}")
    assert pauses.current() == []
    assert "Sending is paused: hq for a&b" in words(operator.confirm(f"/pause{scope}"))
    assert [pause[:3] for pause in pauses.current()] == [("a&b", "hq", operator.key.id)]
    assert "The pause is lifted" in words(operator.confirm(f"/resume{scope}"))
    assert pauses.current() == []
    assert operator.get(f"/resume{scope}").status_code == 409
    assert operator.act("/pause?channel=console").status_code == 400


def test_pause_and_resume_say_plainly_that_nothing_is_queued(embedded, visit):
    operator = visit(embedded).sign_in()
    assert "Nothing is queued now. This holds back" in operator.read("/pause")
    operator.confirm("/pause")
    assert "This lifts 1 pause. Nothing is queued." in operator.read("/resume")


def test_a_withdrawal_does_not_count_what_has_already_left_the_inbox(embedded, visit):
    to = [{"person": "ann"}, {"person": "bob"}]
    request = embedded.submit(type="personal", channels=["console"], to=to, tenant="acme")
    assert inbox_marks.archive(request["notices"][0]["id"], "acme", "ann")
    asked = visit(embedded).sign_in("acme").read(f"/requests/{request['id']}/withdraw")
    assert "1 notice will be taken out of the inbox" in asked


def test_a_superseded_notice_can_be_withdrawn_while_it_still_shows(embedded, visit):
    fields = {"type": "personal", "channels": ["console"], "to": [{"person": "ann"}], "topic": "t"}
    path = f"/requests/{embedded.submit(**fields)['id']}"
    embedded.submit(**fields, send_at=timestamp(embedded.clock.now() + 600))
    operator = visit(embedded).sign_in()
    assert "Withdraw" in operator.read(path)
    assert "1 notice will be taken out of the inbox" in operator.read(f"{path}/withdraw")
    embedded.clock.advance(600)
    assert "Withdraw" not in operator.read(path)


def test_the_inbox_is_refused_before_its_pause_is_confirmed(embedded, visit):
    assert visit(embedded).sign_in().get("/pause?channel=console").status_code == 400


def test_a_tenant_has_no_operators_action_even_on_its_own_deliveries(embedded, visit):
    refused, doubted = failed(embedded, tenant="acme"), ambiguous(embedded, tenant="acme")
    actions.pause("acme", Channel.TEXT, "an-operator")
    acme = visit(embedded).sign_in("acme")
    shown = "".join(acme.get(p).text for p in ("/", *(f"/deliveries/{i}" for i in acme.listed())))
    for path in (
        f"/deliveries/{refused}/retry",
        f"/deliveries/{doubted}/resolve",
        "/pause?tenant=acme",
        "/resume?tenant=acme",
    ):
        assert path.partition("?")[0] not in shown
        assert acme.get(path).status_code == 403
        assert acme.act(path, status="failed").status_code == 403
    assert [embedded.delivery(id).status for id in acme.listed()] == ["ambiguous", "failed"]
    assert len(pauses.current()) == 1


def test_a_tenant_cannot_find_or_open_what_is_anothers(store, visit):
    own = store.queue(tenant="acme")
    id = store.queue(type="sms", to=[PERSON], tenant="globex", key="run-1")
    store.sql("UPDATE deliveries SET reference = 'SM1' WHERE id = ?", id)
    _, notice, request = history.entry(id)
    acme = visit(store).sign_in("acme")
    assert acme.listed() == acme.listed(tenant="globex") == [own]
    for term in ("u17", "run-1", "SM1", id, notice.id, request.id):
        assert "Nothing matches" in acme.read("/deliveries", q=term, tenant="globex")
    for path in (f"/deliveries/{id}", f"/notices/{notice.id}", f"/requests/{request.id}"):
        assert acme.get(path).status_code == 404
    assert acme.get(f"/requests/{request.id}/withdraw").status_code == 404


def test_a_tenant_is_not_told_which_operator_acted(embedded, visit):
    id = ambiguous(embedded, tenant="acme")
    actions.resolve(id, Status.FAILED, "resolver.name")
    actions.retry(embedded.service, id, "retrier.name")
    actions.pause(None, None, "pauser.name")
    operator, acme = visit(embedded).sign_in(), visit(embedded).sign_in("acme")
    for name in ("resolver", "retrier", "pauser"):
        assert name in operator.read("/") + operator.read(f"/deliveries/{id}")
        assert name not in acme.get("/").text + acme.get(f"/deliveries/{id}").text
    assert "Resolved by an operator" in acme.read(f"/deliveries/{id}")
