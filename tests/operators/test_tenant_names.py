"""Space around a tenant's name, and pausing a tenant that is not there."""

import json

import pytest

from handbell import actions, tenant_names, tenants
from notices.errors import Refusal
from storage.access import keys
from storage.queue import pauses

from ..api.support import problem
from ..pages.visitor import Visitor, words
from ..support.site import request


def paused():
    return [pause.tenant for pause in pauses.current()]


def stored_with_space(site, name):
    """As a version that took such names left it."""
    id = site.queue(tenant="to be renamed")
    for table in ("requests", "notices", "deliveries", "work"):
        site.sql(f"UPDATE {table} SET tenant = ? WHERE tenant = 'to be renamed'", name)
    return id


def test_commands_trim_the_name_to_search_pause_and_resume(embedded):
    id = embedded.queue(tenant="acme")
    assert [one["id"] for one in embedded.json("list", "--tenant", " acme\t")] == [id]
    done = embedded.cli("pause", "--tenant", "acme ")
    assert (done.stdout, done.stderr) == ("Paused tenant acme. The inbox is never paused.\n", "")
    assert paused() == ["acme"]
    assert "nothing but space" in embedded.cli("resume", "--tenant", " ", exit=1).stderr
    assert embedded.json("resume", "--tenant", "acme\n")[0]["lifted"] == 1


def test_usage_trims_it_too(embedded):
    embedded.queue(tenant="acme")
    with embedded.worker():
        embedded.wait_until_settled()
    assert [one["tenant"] for one in embedded.json("usage", "--tenant", "acme ")] == ["acme"]


def test_the_pages_and_the_api_trim_it_too(api):
    site = api.site
    id = site.queue(tenant="acme")
    assert [one["id"] for one in api.operator.read("/v1/deliveries", tenant="acme ")["items"]] == [
        id
    ]
    with Visitor(site.http_url) as operator:
        assert operator.sign_in().listed(tenant="acme ") == [id]
        asked = operator.read("/pause", tenant="acme ")
        assert "holds back 1 queued" in asked
        assert "The inbox is never paused." in asked
        assert "The inbox is never paused." in words(operator.act("/pause?tenant=acme+"))
        assert operator.act("/pause?tenant=+").status_code == 400
        assert paused() == ["acme"]
        operator.confirm("/resume?tenant=+acme")
        assert paused() == []


def test_a_tenant_whose_name_has_space_around_it_stays_apart_and_within_reach(store):
    store.queue(tenant="acme")
    first = stored_with_space(store, "acme ")
    second = store.queue(tenant="acme ")
    assert [one["id"] for one in store.json("list", "--tenant", "acme ")] == [second, first]
    store.cli("pause", "--tenant", "acme ")
    assert paused() == ["acme "]
    keys.create(" keyed")
    assert store.delivery(store.queue(tenant=" keyed")).tenant == " keyed"


def test_a_pause_that_was_stored_with_space_can_be_lifted_and_makes_no_tenant(embedded):
    actions.pause("acme ", None, "someone")
    embedded.cli("pause", "--tenant", "acme ")
    embedded.cli("resume", "--tenant", "acme ")
    assert paused() == ["acme"]


def test_a_new_name_with_space_around_it_is_refused_wherever_it_would_be_stored(api):
    site, refusal = api.site, "tenant: 'acme ' has space around it; remove the space"
    assert problem(api.operator.post("/v1/requests", json=request(tenant="acme ")), 422) == refusal
    connecting = api.operator.put("/v1/connections/slack?tenant=acme+", json={"token": "xoxb-a"})
    assert problem(connecting, 422) == refusal
    for command in ("send alert --room ops --data text=x", "key create", "connect slack"):
        done = site.cli(*command.split(), "--tenant", "acme ", stdin="xoxb-a", exit=1)
        assert refusal in done.stderr
    lines = "\n".join(json.dumps(request(tenant=name)) for name in ("acme ", "acme"))
    assert f"line 1: {refusal}" in site.cli("submit", "-", stdin=lines, exit=1).stderr
    assert site.sql("SELECT tenant FROM requests") == [("acme",)]
    with pytest.raises(Refusal, match="has space around it"):
        site.queue(tenant="\u00a0acme")


def test_a_repeat_gets_its_first_answer_even_if_the_name_would_now_be_refused(api):
    unrouted = request(to=[{"person": "u1"}], key="run-1")  # It makes no delivery.
    first = api.acme.post("/v1/requests", json=unrouted).json()
    api.site.sql("UPDATE requests SET tenant = 'acme '")
    again = api.operator.post("/v1/requests", json=unrouted | {"tenant": "acme "})
    assert (again.status_code, again.json()["id"]) == (200, first["id"])


def test_pausing_a_tenant_that_nothing_names_says_so_and_suggests_the_near_name(store, visit):
    for tenant in ("acme", "acme", "zenith"):
        store.queue(tenant=tenant)
    keys.create("globex")
    tenants.connect_slack(store.service, "initech", {"token": "xoxb-a"})
    warning = "No delivery, key or connection names the tenant 'acmee'. Did you mean 'acme'?"
    assert warning in store.cli("pause", "--tenant", "acmee").stderr
    assert paused() == ["acmee"]
    assert warning in visit(store).sign_in().read("/pause", tenant="acmee")
    for typed, near in {"ZENITH": "zenith", "globx": "globex", "intech": "initech"}.items():
        assert tenant_names.warning_if_unknown(typed).endswith(f"Did you mean '{near}'?")
        assert tenant_names.warning_if_unknown(near) is None
    assert tenant_names.warning_if_unknown("qqq").endswith("names the tenant 'qqq'.")
