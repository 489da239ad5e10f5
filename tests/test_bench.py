"""How the benchmark learns that an earlier commit cannot run a case."""

from bench import checkout


def test_today_has_every_feature_and_a_commit_without_its_migration_lacks_it(tmp_path):
    features = [one for one in vars(checkout).values() if isinstance(one, checkout.Feature)]
    assert all(map(checkout.TODAY.has, features))
    assert not checkout.Checkout("earlier", tmp_path).has(checkout.WEBHOOKS)
