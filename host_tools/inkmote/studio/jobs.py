"""Slow work that outlasts a request, and the tab that asked for it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from inkmote.errors import InkmoteError

log = logging.getLogger(__name__)


@dataclass
class Job:
    running: bool = True
    result: object = None
    error: str | None = None


def explain(error: Exception) -> str:
    if isinstance(error, InkmoteError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}; check the path, its permissions and the free space"
    log.error("the studio failed", exc_info=error)
    return f"the studio failed ({error!r}); its terminal shows where"


class Jobs:
    """One of each name at a time. The last one's outcome is kept."""

    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}
        self._starting = threading.Lock()

    def start(self, name: str, work: Callable[[], object]) -> None:
        def run(job: Job) -> None:
            try:
                job.result = work()
            except Exception as error:
                job.error = explain(error)
            job.running = False

        with self._starting:
            if name in self.latest and self.latest[name].running:
                raise InkmoteError("that is already under way; wait for it to end")
            self.latest = self.latest | {name: Job()}
            threading.Thread(target=run, args=[self.latest[name]], daemon=True).start()
