"""The `nbpilot` command, bound to its parent: it is cancelled once its input is closed.

The system closes that pipe however the worker dies, so no run goes on spending unseen.
"""

import os
import signal
import threading

from nbpilot_client.cli import main


def _cancel_at_end_of(pipe: int) -> None:
    os.read(pipe, 1)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_cancel_at_end_of, args=[os.dup(0)], daemon=True).start()
    main()
