"""The alerts, the dashboard and the pages that operators follow, held to one another."""

import re
import shlex
import subprocess
from itertools import combinations

import pytest
import typer.main
import yaml

from handbell.cli import app

from .support import DASHBOARD, PANELS, QUERIES, ROOT, RULES

CASES = ROOT / "grafana" / "alerts.test.yml"


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_the_alert_rules_pass_their_promtool_cases():
    done = subprocess.run(["promtool", "test", "rules", CASES], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_alert_has_a_firing_case_and_a_quiet_one():
    checks = [
        (check["alertname"], "exp_alerts" in check)
        for case in yaml.safe_load(CASES.read_text())["tests"]
        for check in case["alert_rule_test"]
    ]
    assert set(checks) == {(rule["alert"], fires) for rule in RULES for fires in (True, False)}


def test_every_alert_links_to_a_runbook_entry_with_a_command():
    entries = dict(re.findall(r"^## (Handbell\w+)\n(.*?)(?=^## |\Z)", page("runbook"), re.M | re.S))
    assert entries.keys() == {rule["alert"] for rule in RULES}
    for rule in RULES:
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{rule['alert'].lower()}"
        assert _commands_in(entries[rule["alert"]]), rule["alert"]


@pytest.mark.parametrize("name", ["runbook", "operations", "monitoring"])
def test_every_command_on_an_operators_page_parses(name):
    commands = _commands_in(page(name))
    assert commands
    for words in commands:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        if words:  # A bare name may stand for the command in a sentence.
            command.make_context(command.name, words)


def _commands_in(text):
    found = re.findall(r"(?:^ *|`)handbell ([a-z][^`|#<\n]*)", text, re.MULTILINE)
    return [shlex.split(command.replace("$state", "queued")) for command in found]


def test_no_query_adds_up_instances():
    for query in QUERIES + [rule["expr"] for rule in RULES]:
        for metric in re.finditer(r"\bhandbell_\w+", query):
            # The aggregation nearest to a metric is the one that removes `instance`.
            before = re.findall(r"\b(sum|avg|count|max|min|absent)\b", query[: metric.start()])
            assert before[-1] in ("max", "min", "absent"), query


def test_each_panel_has_a_unit_a_description_and_a_place_of_its_own():
    for panel in PANELS:
        assert panel["fieldConfig"]["defaults"]["unit"], panel["title"]
        assert panel["description"], panel["title"]
    for one, other in combinations(DASHBOARD["panels"], 2):
        assert one["id"] != other["id"]
        assert not _cells(**one["gridPos"]) & _cells(**other["gridPos"])


def _cells(x, y, w, h):
    return {(column, row) for column in range(x, x + w) for row in range(y, y + h)}
