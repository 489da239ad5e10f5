"""Submitting, reading and withdrawing requests over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ..support.site import request
from .support import ANA, PHONE, by_channel, problem, served


@pytest.mark.parametrize(
    ("receipt", "ending"), [("delivered", "delivered"), ("undelivered", "partially_delivered")]
)
def test_one_request_reaches_the_console_a_phone_and_the_tenants_slack(site, receipt, ending):
    site.configure(http={"public_url": site.http_url})
    site.twilio.receipts = ("sent", receipt)
    with served(site) as api, site.worker():
        api.acme.connect("xoxb-acme")
        result = api.acme.submit("Your export is ready", type="personal", to=[ANA])
        ids = by_channel(result)
        site.wait_for(ids["slack"], "delivered")
        site.wait_for(ids["text"], "delivered" if receipt == "delivered" else "failed")

        assert api.acme.read(f"/v1/notices/{result['notices'][0]['id']}")["status"] == ending
        [item] = api.acme.read("/v1/people/ana/inbox")["items"]
        assert PHONE not in api.acme.get(f"/v1/requests/{result['id']}").text
    [text], [post] = site.twilio.messages, site.slack.posts
    assert (item["title"], item["body"]) == ("Hello", "Your export is ready")
    assert (text.to, post.token, post.channel[0]) == (PHONE, "xoxb-acme", "D")
    assert "Your export is ready" in text.body and "Your export is ready" in post.text


def test_with_no_adapters_a_person_gets_the_console_and_the_rest_is_explained(embedded):
    embedded.configure(channels=None)
    with served(embedded) as api:
        [notice] = api.acme.submit(type="personal", to=[ANA])["notices"]
        assert api.acme.read("/v1/people/ana/inbox")["unread"] == 1
        path, connection = "/v1/connections/slack?tenant=acme", {"token": "xoxb-acme"}
        refusal = api.operator.put(path, json=connection)
        to_tenant = [api.acme.get(path), api.acme.put(path, json=connection), api.acme.delete(path)]
    assert notice["status"] == "delivered"
    assert {name: one["resolution"] for name, one in notice["channels"].items()} == {
        "console": "selected",
        **dict.fromkeys(("email", "text", "slack"), "skipped"),
        **dict.fromkeys(("teams", "hq"), "unsupported"),
    }
    assert "e-mail milestone" in notice["channels"]["email"]["explanation"]
    assert "[channels.text]" in notice["channels"]["text"]["explanation"]
    assert "[channels.slack]" in notice["channels"]["slack"]["explanation"]
    assert "[channels.slack]" in problem(refusal, 409)
    for answer in to_tenant:
        said = problem(answer, 409)
        assert "ask its operator" in said
        assert "config" not in said and "milestone" not in said


def test_racing_repeats_store_one_request_and_other_content_is_a_conflict(each_api):
    def submit(text):
        return each_api.acme.post("/v1/requests", json=request(text, key="run-812"))

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(submit, ["same"] * 8))
    assert sorted(answer.status_code for answer in answers) == [200] * 7 + [202]
    assert len({answer.json()["id"] for answer in answers}) == 1
    assert problem(submit("different"), 409).startswith("key:")
    assert len(each_api.acme.read("/v1/deliveries")["items"]) == 1


def test_the_tenant_comes_from_the_key_unless_that_is_an_operators(api):
    assert api.acme.submit()["tenant"] == "acme"
    assert api.acme.submit(tenant="acme")["tenant"] == "acme"
    assert api.operator.submit(tenant="globex")["tenant"] == "globex"
    assert api.operator.submit()["tenant"] == "default"
    problem(api.acme.post("/v1/requests", json=request(tenant="globex")), 403)
    assert len(api.globex.read("/v1/deliveries")["items"]) == 1


def test_a_withdrawal_says_what_it_cancelled_and_what_it_came_too_late_for(api):
    result = api.acme.submit(type="personal", to=[ANA])
    ids = by_channel(result)
    answer = api.acme.post(f"/v1/requests/{result['id']}/withdraw").json()
    assert (answer["cancelled"], answer["too_late"]) == ([ids["text"]], [ids["console"]])
    assert api.acme.read(f"/v1/requests/{result['id']}")["notices"][0]["status"] == "withdrawn"


def test_deliveries_are_paged_newest_first_and_filtered(each_api):
    acme = each_api.acme
    ids = [by_channel(acme.submit(key=f"k{n}"))["hq"] for n in range(6)]
    skipped = by_channel(acme.submit(to=[{"room": "nowhere"}]))["hq"]

    def listed(**filters):
        pages = acme.pages("/v1/deliveries", limit=3, **filters)
        return [[item["id"] for item in page["items"]] for page in pages]

    assert listed(status="queued") == [ids[:2:-1], ids[2::-1]]
    assert listed(reason="no_mapping") == listed(room="nowhere") == [[skipped]]
    assert listed(key="k4", channel="hq") == [[ids[4]]]
    assert listed(channel="text") == [[]]
    assert problem(acme.get("/v1/deliveries?stauts=failed"), 422).startswith("stauts:")


def test_http_and_the_command_line_show_the_same_json(api):
    id = by_channel(api.acme.submit())["hq"]
    over_http, [in_shell] = api.acme.read(f"/v1/deliveries/{id}"), api.site.json("show", id)
    step = " Start one with `handbell run`."  # Only a shell is told of commands.
    assert over_http | {"explanation": over_http["explanation"] + step} == in_shell
