"""`python main.py` is the `nbpilot` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # So that this checkout runs as it is, whether or not it is the one that is installed.
    here = Path(__file__).resolve().parent
    sys.path[:0] = [str(here / folder) for folder in ("protocols", "fsm", "server", "client")]

    from nbpilot_client.cli import main

    main()
