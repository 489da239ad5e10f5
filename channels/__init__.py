"""The adapter contract, and one adapter for each provider. No database, no broker."""
