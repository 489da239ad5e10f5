"""A repeated filter means any of its values. Anything else that is given twice is refused."""

import html
import re

import pytest

from storage.queue import pauses

from ..api.support import problem
from ..recovery.crashes import ambiguous, failed


def failed_skipped_and_queued(site, **fields):
    skipped = {"to": [{"room": "unmapped"}], **fields}
    return failed(site, **fields), site.queue(**skipped), site.queue(**fields)


def test_the_api_pages_through_every_value_of_a_repeated_filter(each_api):
    ids = [failed_skipped_and_queued(each_api.site, tenant=t) for t in ("acme", "globex", "other")]

    def listed(caller, **filters):
        pages = caller.pages("/v1/deliveries", limit=3, **filters)
        return [item["id"] for page in pages for item in page["items"]][::-1]

    statuses = ["failed", "skipped", "failed"]
    both = listed(each_api.operator, status=statuses, tenant=["acme", "globex"])
    assert both == [*ids[0][:2], *ids[1][:2]]
    assert listed(each_api.acme, room=["unmapped", "ops"]) == list(ids[0])
    for tenants in (["globex", "acme"], ["acme", "globex"]):
        problem(each_api.acme.get("/v1/deliveries", params={"tenant": tenants}), 403)
    many = each_api.acme.get("/v1/deliveries", params={"person": list(range(101))})
    assert problem(many, 422) == "person: is past the limit of 100 values"


def test_list_retry_and_resolve_take_every_value_of_a_repeated_filter(embedded):
    a, b, _ = (failed_skipped_and_queued(embedded, tenant=tenant) for tenant in "abc")
    doubts = [ambiguous(embedded, key=key) for key in "xyz"]
    tenants, statuses = ("--tenant", "a", "--tenant", "b"), ("--status=failed", "--status=skipped")
    listed = embedded.json("list", *tenants, *statuses)
    assert [one["id"] for one in listed] == [b[1], b[0], a[1], a[0]]
    assert [one["retry_of"] for one in embedded.json("retry", *tenants, "--yes")] == [a[0], b[0]]
    resolved = embedded.json("resolve", "--as", "failed", "--key", "x", "--key", "z", "--yes")
    assert [one["id"] for one in resolved] == [doubts[0], doubts[2]]
    refusal = embedded.cli("retry", "--status", "queued", "--status", "failed", exit=1).stderr
    assert "only to failed or skipped" in refusal


def test_the_pages_keep_a_repeated_filter_in_links_in_the_form_and_through_sign_in(embedded, visit):
    ids = embedded.queue_many(["x"] * 30, tenant="a") + embedded.queue_many(["x"] * 30, tenant="b")
    embedded.queue(tenant="c")
    address = "/deliveries?tenant=a&tenant=b&status=queued&status=failed"
    assert f'value="{address}"' in html.unescape(visit(embedded).get(address).text)
    operator = visit(embedded).sign_in()
    assert operator.listed(tenant=["a", "b"], status=["queued", "failed"]) == ids[::-1]
    form = operator.get(address).text
    assert re.findall(r'name="tenant" value="(\w+)"', form) == ["a", "b"]
    assert re.findall(r"<option selected>(\w+)", form) == ["queued", "failed"]
    for query in ("status=wrong&status=failed", "tenant=%00&tenant=a"):
        assert operator.get(f"/deliveries?{query}").status_code == 400


def test_the_pages_refuse_any_other_parameter_that_is_given_twice(embedded, visit):
    operator = visit(embedded).sign_in()
    for answer in (operator.act("/pause?tenant=a&tenant=b"), operator.get("/deliveries?q=a&q=b")):
        assert answer.status_code == 400
        assert "2 values, and it takes one" in answer.text
    assert pauses.current() == []


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("pause --tenant a --tenant=b", "--tenant"),
        ("send alert --room ops --room dev --data text=x --key a --key b", "--key"),
        ("restored --lost-at 2027-01-04T09:00Z --lost-at 2027-01-05T09:00Z", "--lost-at"),
        ("key create --tenant a --tenant b", "--tenant"),
        ("resolve --as failed --tenant a --as delivered --yes", "--as"),
    ],
)
def test_an_option_that_takes_one_value_is_refused_twice(embedded, command, option):
    refusal = embedded.cli(*command.split(), exit=2).stderr
    assert re.search(f"{option}'?: takes one value, and was given 2", refusal)
    for table in ("pauses", "requests", "api_keys"):
        assert embedded.sql(f"SELECT 1 FROM {table}") == []


def test_a_repeated_flag_or_a_value_that_looks_like_an_option_is_no_repeat(embedded):
    [paused] = embedded.json("pause", "--json", "--tenant", "--tenant")
    assert paused["tenant"] == "--tenant"
