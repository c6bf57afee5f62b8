"""Sends a large answer as plain JSON, since the Python SDK's client refuses an event of over 1 MB in a stream."""

from starlette.datastructures import MutableHeaders
from starlette.types import Message, Send

_LARGEST_EVENT = 1_000_000


class LargeAnswersAsJson:
    """Holds a stream's headers back until its first event. One that large can only be the answer, which is the last."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._held: Message | None = None
        self._has_answered = False

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start" and _is_stream(message):
            self._held = message
        elif self._held:
            start, self._held = self._held, None
            await self._begin(start, message)
        elif not (self._has_answered and message.get("more_body")):  # A keep-alive comment would spoil the JSON.
            await self._send(message)

    async def _begin(self, start: Message, first: Message) -> None:
        if len(event := first.get("body", b"")) > _LARGEST_EVENT:
            MutableHeaders(scope=start)["content-type"] = "application/json"
            first, self._has_answered = {**first, "body": event.partition(b"data: ")[2]}, True
        await self._send(start)
        await self._send(first)


def _is_stream(start: Message) -> bool:
    return MutableHeaders(scope=start).get("content-type", "").startswith("text/event-stream")
