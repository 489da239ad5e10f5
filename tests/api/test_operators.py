"""Retrying, resolving and reporting on deliveries with an operator's key."""

from concurrent.futures import ThreadPoolExecutor

from handbell.standins import faults

from .support import ANA, by_channel, problem


def report(api, id, identity, kind):
    given = {"identity": identity, "kind": kind}
    response = api.operator.post(f"/v1/deliveries/{id}/reports", json=given)
    assert response.status_code == 200, response.text
    return response.json()


def sent_text(api):
    api.site.twilio.receipts = ()
    api.site.twilio.fail(faults.Refuse(20404), method="fetch", times=None)
    id = by_channel(api.acme.submit(type="sms", to=[ANA]))["text"]
    with api.site.worker():
        api.site.wait_for(id, "sent")
    return id


def test_a_retry_is_made_once_and_names_the_key_that_asked(api):
    site = api.site
    site.slack.fail(faults.Refuse("not_in_channel"))
    id = by_channel(api.acme.submit())["hq"]
    assert "queued" in problem(api.operator.post(f"/v1/deliveries/{id}/retry"), 409)
    with site.worker():
        site.wait_for(id, "failed")
        first, again = (api.operator.post(f"/v1/deliveries/{id}/retry") for _ in range(2))
        new = first.json()
        site.wait_for(new["id"], "delivered")
    assert (first.status_code, again.status_code, again.json()["id"]) == (202, 200, new["id"])
    assert (new["retry_of"], new["operator"]) == (id, api.operator_key.id)
    assert site.texts() == ["hello"]


def test_only_an_ambiguous_delivery_is_resolved_and_it_names_the_key(api):
    def resolve(status):
        return api.operator.post(f"/v1/deliveries/{id}/resolve", json={"status": status})

    api.site.twilio.fail(faults.Drop(stored=False))
    id = by_channel(api.acme.submit(type="sms", to=[ANA]))["text"]
    with api.site.worker():
        api.site.wait_for(id, "ambiguous")
    assert problem(resolve("queued"), 422).startswith("status:")
    resolved = resolve("failed").json()
    assert (resolved["status"], resolved["operator"]) == ("failed", api.operator_key.id)
    problem(resolve("delivered"), 409)
    for path in (f"/v1/deliveries/{id}", "/v1/deliveries", f"/v1/notices/{resolved['notice']}"):
        assert api.operator_key.id not in api.acme.get(path).raise_for_status().text


def test_sixty_reports_are_all_taken_and_leave_the_newest_fifty_events(each_api):
    id = sent_text(each_api)
    for n in range(60):
        report(each_api, id, f"r{n}", "progress")
    delivery = each_api.acme.read(f"/v1/deliveries/{id}")
    assert [event["identity"] for event in delivery["events"]] == [f"r{n}" for n in range(10, 60)]
    assert delivery["status"] == "sent"


def test_racing_repeats_of_a_report_are_stored_once_and_status_only_moves_forward(each_api):
    id = sent_text(each_api)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: report(each_api, id, "r1", "delivered"), range(6)))
    report(each_api, id, "r2", "sent")
    delivery = report(each_api, id, "r3", "failed")
    reported = [event["identity"] for event in delivery["events"] if event["identity"]]
    assert (delivery["status"], reported) == ("delivered", ["r1", "r2", "r3"])


def test_a_report_needs_a_delivery_an_identity_and_a_kind(api):
    id = by_channel(api.acme.submit())["hq"]
    good = {"identity": "r1", "kind": "sent"}
    problem(api.operator.post("/v1/deliveries/dlv_0/reports", json=good), 404)
    for bad in ({"kind": "sent"}, good | {"kind": ""}, good | {"identity": "\0"}, []):
        problem(api.operator.post(f"/v1/deliveries/{id}/reports", json=bad), 422)
    assert api.site.events(id) == ["queued"]
