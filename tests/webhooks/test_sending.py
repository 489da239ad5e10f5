"""Every event arrives, whatever the endpoint and the workers do."""

from actors.webhooks.breaker import EVENTS_TO_BE_DOWN
from actors.webhooks.calls import AT_ONCE
from actors.webhooks.ledger import RETRY_SECONDS
from handbell import webhooks
from storage.deleting import erasure
from storage.feed import upkeep

from ..support.waiting import wait_until
from .support import configure, feed, named, standing, tell, wait_to_stand, who

LONG_WAITS = {"retry_base_seconds": 600, "retry_cap_seconds": 1800}


def test_all_others_arrive_with_the_receiver_down_slow_or_refusing_and_workers_killed(
    site, unopened
):
    receiver = unopened
    configure(site, receiver, {"call_timeout_seconds": 1.5, "lease_seconds": 2})
    worker = site.spawn_worker()
    people = tell(site, ["refused", *named("early", 60)])[1:]
    wait_to_stand(site, state="down", code="connection_refused")

    def answer(event):
        if who(event) == "slow" and not receiver.released.is_set():
            return receiver.hang()
        return 500 if who(event) == "refused" else 200

    receiver.answer = answer
    receiver.open()
    receiver.wait_for(people)
    people += tell(site, ["slow", *named("late", 200)])
    wait_until(lambda: "slow" in map(who, list(receiver.calls)))
    site.kill(worker)
    people += tell(site, named("meanwhile", 50))
    workers = [site.spawn_worker() for _ in range(2 if site.broker_url else 1)]
    receiver.wait_for(set(people) - {"slow"})
    site.kill(workers[0])
    receiver.released.set()
    with site.worker():
        receiver.wait_for(people)
        wait_to_stand(site, state="retrying", retrying=1, unsent=0, code="http_500")

    wanted = {event["id"]: event for event in feed() if who(event) != "refused"}
    assert {event["id"]: event for event in receiver.accepted} == wanted
    assert "the endpoint is down" in site.logs()
    assert "private" not in site.logs() and "whsec" not in site.logs()


def test_a_new_webhook_starts_with_its_first_worker_and_two_workers_send_each_once(store, receiver):
    configure(store, receiver)
    tell(store, ["before"])
    assert standing(store)["state"] == "new"
    with store.worker(), store.worker():
        receiver.wait_for(tell(store, named("a", 100)))
    tell(store, ["between"])
    with store.worker():
        receiver.wait_for(["between"])
    assert sorted(map(who, receiver.calls)) == sorted([*named("a", 100), "between"])
    assert len(receiver.ports) < 50
    assert store.sql("SELECT * FROM webhook_retries") == []


def test_an_endpoint_that_is_down_is_only_probed_and_gets_everything_once_back(store, receiver):
    configure(store, receiver, LONG_WAITS)
    receiver.answer = lambda event: 503
    with store.worker():
        people = tell(store, named("a", 200))
        wait_to_stand(store, state="down")
        store.wait_for(store.queue(), "delivered")
        assert len(receiver.calls) <= AT_ONCE + EVENTS_TO_BE_DOWN + 5
        receiver.answer = lambda event: 200
        receiver.wait_for(people)
        wait_to_stand(store, state="ok", unsent=0, lag_seconds=0)
    assert len(receiver.accepted) == 201


def test_an_older_retry_that_fails_in_an_outage_goes_as_soon_as_that_ends(store, receiver):
    configure(store, receiver, LONG_WAITS)
    receiver.answer = lambda event: 500 if who(event) == "older" else 200
    with store.worker():
        tell(store, ["older"])
        wait_to_stand(store, retrying=1)
        receiver.wait_for(tell(store, ["fine"]))
        wait_to_stand(store, unsent=0)
        receiver.answer = lambda event: 503
        store.clock.advance(300)
        people = tell(store, named("a", EVENTS_TO_BE_DOWN))
        wait_until(lambda: store.sql("SELECT 1 FROM webhook_retries WHERE attempts > 1"))
        receiver.answer = lambda event: 200
        receiver.wait_for(["older", *people])


def test_a_long_run_of_refused_events_and_a_hanging_one_hold_back_no_other(embedded, receiver):
    configure(embedded, receiver, {**LONG_WAITS, "call_timeout_seconds": 50, "lease_seconds": 60})
    answers = {"h": receiver.hang, "b": lambda: 500, "g": lambda: 200}
    receiver.answer = lambda event: answers[who(event)[0]]()
    with embedded.worker():
        tell(embedded, ["hangs", *named("bad", 100), *named("good", 20)])
        receiver.wait_for(named("good", 20))
        receiver.released.set()
        wait_to_stand(embedded, retrying=101, unsent=0)


def test_a_redirect_is_a_failure_that_is_given_up_after_three_days(store, receiver, caplog):
    configure(store, receiver, {"retry_base_seconds": 0.01, "retry_cap_seconds": 0.01})
    receiver.answer = lambda event: 307
    with store.worker():
        tell(store, ["ana"])
        wait_to_stand(store, retrying=1, code="http_307")
        store.clock.advance(RETRY_SECONDS - 60)
        wait_until(lambda: len(receiver.calls) > 9)
        assert standing(store)["given_up"] == 0
        assert standing(store)["lag_seconds"] > RETRY_SECONDS - 60
        store.clock.advance(60)
        wait_to_stand(store, state="ok", given_up=1, lag_seconds=0)
    assert caplog.messages.count("gave up an event") == 1


def test_a_retry_outlasts_a_clock_put_back_and_does_not_name_someone_erased(store, receiver):
    configure(store, receiver, LONG_WAITS)
    receiver.answer = lambda event: 500 if who(event) else 200
    with store.worker():
        tell(store, ["ana"])
        wait_to_stand(store, retrying=1)
    erasure.erase_person("acme", "ana")
    store.sql("UPDATE webhooks SET holder = 'a dead worker'")
    store.clock.set_fast_by(-86400)
    with store.worker():
        receiver.wait_for([None])
    assert [event["id"] for event in receiver.calls] == [feed()[0]["id"]] * 2


def test_events_deleted_before_they_were_accepted_are_counted(store, receiver):
    configure(store, receiver, LONG_WAITS)
    receiver.answer = lambda event: 500 if who(event) == "refused" else 200
    with store.worker():
        tell(store, ["refused"])
        wait_to_stand(store, retrying=1)
    tell(store, named("old", 3))
    store.clock.advance(upkeep.KEPT_SECONDS + 1)
    store.sweep()
    tell(store, ["new"])
    with store.worker():
        wait_to_stand(store, state="ok", given_up=4, unsent=0)
    assert receiver.people() == {"new"}


def test_only_the_chosen_events_go_and_a_replay_sends_them_again_from_a_time(store, receiver):
    configure(store, receiver, {"call_timeout_seconds": 1.5, "lease_seconds": 2})
    store.configure(webhooks={"app": {"events": ["delivery.delivered"]}})
    with store.worker():
        tell(store, ["first"])
        since = store.clock.now()
        store.submit(to=[{"room": "unmapped"}])
        receiver.wait_for(["first", *tell(store, ["second"])])
        wait_to_stand(store, unsent=0)
        assert webhooks.replay(store.service.settings, "app", since) == 1
        wait_until(lambda: len(receiver.calls) == 3)
    assert sorted(map(who, receiver.calls)) == ["first", "second", "second"]


def test_a_worker_that_runs_through_a_restore_goes_on_from_the_restored_place(embedded, receiver):
    configure(embedded, receiver)
    with embedded.worker():
        receiver.wait_for(tell(embedded, named("lost", 3)))
        wait_to_stand(embedded, unsent=0)
        embedded.sql("DELETE FROM feed")
        embedded.sql("UPDATE webhooks SET position = 0")
        embedded.sql("UPDATE feed_head SET position = 0, era = 'restored'")
        receiver.wait_for(tell(embedded, ["after"]))


def test_a_removed_webhook_is_forgotten_after_a_week(store, receiver):
    configure(store, receiver)
    for name, days, kept in (("app", 0, 1), ("other", 6, 2), ("other", 2, 1)):
        [webhook] = store.config.pop("webhooks").values()
        store.configure(webhooks={name: webhook})
        store.clock.advance(days * 86400)
        with store.worker():
            assert len(store.sql("SELECT name FROM webhooks")) == kept
