"""Throw-away servers and waiting, for the tests, the fault harness and the benchmark."""
