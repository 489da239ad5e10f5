"""What each panel shows with no data, with good data, and after the data stops."""

import yaml

from handbell.standins.faults import Refuse

from ..support.servers import start_prometheus
from ..support.waiting import wait_until
from .support import ALERTS, PANELS, as_grafana_asks

STATS = [panel for panel in PANELS if panel["type"] == "stat"]
[FIRING] = [panel for panel in STATS if panel["title"] == "Firing alerts"]


def test_a_panel_is_green_only_while_handbell_reports(embedded):
    target = {"targets": [f"127.0.0.1:{embedded.metrics_port}"]}
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "250ms"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "handbell", "static_configs": [target]}],
    }
    with start_prometheus(yaml.safe_dump(config)) as prometheus:

        def green():
            return {
                panel["title"]
                for panel in STATS
                if any(colour == "green" for _, colour in tiles(prometheus, panel))
            }

        def claims_none():
            return any("None" in text for panel in STATS for text, _ in tiles(prometheus, panel))

        assert (green(), claims_none()) == (set(), False)
        assert tiles(prometheus, FIRING) == [("No data from Handbell", "gray")]
        for panel in PANELS:
            assert panel in STATS or not series_of(prometheus, panel), panel["title"]

        worker = embedded.spawn_worker()
        coloured = {panel["title"] for panel in STATS if panel["options"]["colorMode"] != "none"}
        wait_until(lambda: green() == coloured, what="every tile to be green")
        assert tiles(prometheus, FIRING) == [("None", "green")]

        embedded.kill(worker)
        wait_until(lambda: not green() and not claims_none(), what="no tile to be green")

        embedded.slack.fail(Refuse("channel_not_found"))
        embedded.queue()
        embedded.spawn_worker()
        firing = [("HandbellHqFailure", "red")]
        wait_until(lambda: tiles(prometheus, FIRING) == firing, what="the alert, alone")


def series_of(prometheus, panel):
    queries = [as_grafana_asks(target["expr"]) for target in panel["targets"]]
    return [series for query in queries for series in prometheus.query(query)]


def tiles(prometheus, panel):
    """A stat panel's texts and colours, by Grafana's rules.

    With no series there is one tile, which has no name and takes the lowest threshold's colour.
    """
    field, options = panel["fieldConfig"]["defaults"], panel["options"]
    words = {
        key: to["text"] for one in field.get("mappings", []) for key, to in one["options"].items()
    }
    words["NaN"] = field.get("noValue", "No data")

    def tile(name, value):
        colour = None
        if options["colorMode"] != "none":
            lowest, *steps = field["thresholds"]["steps"]
            colour = [lowest, *(step for step in steps if float(value) >= step["value"])][-1][
                "color"
            ]
        return name if options.get("textMode") == "name" else words.get(value, value), colour

    found = [
        tile(series["metric"].get("alertname", ""), series["value"][1])
        for series in series_of(prometheus, panel)
    ]
    return found or [tile("", "NaN")]
