"""The fault harness: `python -m tests.chaos`.

It feeds real worker processes, breaks them, their servers and their providers, and then compares
what was asked for with what the stand-in providers hold.
"""
