"""Reading metrics, logs and the files that ship for operators."""

import json
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from ..support.waiting import wait_until

ROOT = Path(__file__).parents[2]
ALERTS = ROOT / "grafana" / "alerts.yml"
DASHBOARD = json.loads((ROOT / "grafana" / "dashboards" / "handbell.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PERSON = [{"person": "u1", "phone": "+12025550143"}]


class Scrape:
    def __init__(self, url):
        self.text = wait_until(lambda: _get(url), what=f"{url} to answer")
        families = text_string_to_metric_families(self.text)
        self.samples = [sample for family in families for sample in family.samples]
        self.names = {sample.name for sample in self.samples}

    def __call__(self, name, **labels):
        """The value of the one series with that name and those labels."""
        wanted = (f"handbell_{name}", labels)
        [value] = [one.value for one in self.samples if (one.name, one.labels) == wanted]
        return value


def _get(url):
    try:
        return httpx.get(url, trust_env=False, timeout=30).raise_for_status().text
    except httpx.ConnectError:
        return None


def as_grafana_asks(query):
    for variable, value in {"$channel": ".+", "$__rate_interval": "5m", "$__range": "1h"}.items():
        query = query.replace(variable, value)
    return query


def log_lines(process):
    """Fails on a whole line that is not JSON."""
    return [json.loads(line) for line in process.log.read_text().split("\n")[:-1]]


def connect(site, tenant, token):
    site.service.workspaces.put(tenant, token, {"ops": "C0THEIRS"})
