"""A bounded tool loop, the model client and untrusted text. Knows neither Deck nor git."""

import sys

# Where rich is installed, httpx also imports a command line of its own, which costs as much as the rest of it.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
