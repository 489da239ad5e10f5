from ..api.conftest import api, each_api  # noqa: F401
from ..pages.conftest import chromium  # noqa: F401
