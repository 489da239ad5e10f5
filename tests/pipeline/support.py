from handbell import tenants


def two_workers(site):
    return site.spawn("dramatiq", "actors", "-p", 2, times=2)


def connect(site, tenant, token=None):
    rooms = {"ops": "C0OPS", **{f"r{n}": f"C{n}" for n in range(10)}}
    given = {"token": token or f"xoxb-{tenant}", "rooms": rooms}
    tenants.connect_slack(site.service, tenant, given)


def posts(site, token=None):
    calls = [call for call in site.slack.calls if call.method == "chat.postMessage"]
    return [call for call in calls if token in (None, call.token)]


def numbered(count, prefix="n"):
    return [f"{prefix}{n}" for n in range(count)]
