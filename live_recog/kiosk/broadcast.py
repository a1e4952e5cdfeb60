"""From the cameras' threads to the server's. A camera only leaves things here, and never waits."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Broadcast[Item]:
    """Each listener has its own queue. One that falls behind loses its oldest items."""

    def __init__(self, backlog: int) -> None:
        self._backlog = backlog
        self._listeners: dict[asyncio.Queue[Item], asyncio.AbstractEventLoop] = {}

    def send(self, item: Item) -> None:
        """From any thread."""
        for queue, loop in list(self._listeners.items()):
            with suppress(RuntimeError):  # the server has just stopped
                loop.call_soon_threadsafe(self._put, queue, item)

    @contextmanager
    def listen(self) -> Iterator[asyncio.Queue[Item]]:
        queue: asyncio.Queue[Item] = asyncio.Queue(self._backlog)
        self._listeners[queue] = asyncio.get_running_loop()
        try:
            yield queue
        finally:
            del self._listeners[queue]

    @staticmethod
    def _put(queue: asyncio.Queue[Item], item: Item) -> None:
        if queue.full():
            queue.get_nowait()
        queue.put_nowait(item)
