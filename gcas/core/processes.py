"""What every worker process does first."""

import os
import signal
import threading
import time


def follow_parent(parent_id: int) -> None:
    """Ctrl-C is the parent's to handle, and a parent that is killed leaves no workers behind."""

    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
    # Standard output may be carrying the parent's JSON.
    os.dup2(2, 1)
