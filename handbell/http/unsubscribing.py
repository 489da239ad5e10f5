"""The page behind a mail's unsubscribe link."""

from fastapi import APIRouter

routes = APIRouter()
