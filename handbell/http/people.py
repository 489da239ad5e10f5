"""A tenant's people."""

from fastapi import APIRouter

routes = APIRouter()
