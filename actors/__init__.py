"""The pipeline. Read it in order: dispatch.py, gate.py, claim.py, send.py, settle.py."""

import sys

# `dramatiq actors` imports this package and expects a broker. Other importers want no side effects.
if "dramatiq.cli" in sys.modules:
    from actors.worker import boot_under_dramatiq

    boot_under_dramatiq()
