"""Erases a person or a tenant."""

from fastapi import APIRouter

routes = APIRouter()
