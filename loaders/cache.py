"""Where panelhouse keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """PANELHOUSE_CACHE, or the user's cache folder."""
    return Path(os.environ.get("PANELHOUSE_CACHE") or platformdirs.user_cache_dir("panelhouse"))
