from typing import Any

ANALYSIS: Any = None
