"""A client for Handbell's HTTP API. The shapes of its JSON are in `handbell_client.shapes`."""

from handbell_client.client import Handbell
from handbell_client.errors import HandbellError, InvalidWebhook, Unreachable
from handbell_client.webhooks import verify_webhook

__all__ = ["Handbell", "HandbellError", "InvalidWebhook", "Unreachable", "verify_webhook"]
