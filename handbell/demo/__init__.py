"""`handbell demo`: the real pipeline, on the embedded default, against stand-in providers."""
