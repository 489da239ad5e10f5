"""The delivery history in a browser."""

from fastapi import FastAPI

from actors.service import Service


def add_pages(app: FastAPI, service: Service) -> None:
    """Serves the pages at every path that the API leaves free."""
