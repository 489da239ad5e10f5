"""A key's scopes, its label and its time of last use."""


def test_every_keyed_route_names_a_scope(api):
    paths = api.nobody.read("/openapi.json")["paths"]
    operations = [one for methods in paths.values() for one in methods.values()]
    unnamed = [one["operationId"] for one in operations if {"key": []} in one.get("security", [])]
    assert unnamed == [], "put @needs(Scope...) under the route's decorator"
