from ..api.conftest import api, each_api
from ..pages.conftest import visit

__all__ = ["api", "each_api", "visit"]
