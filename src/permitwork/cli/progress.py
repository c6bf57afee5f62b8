"""Shows how far a long job has come, on standard error."""

import sys
import time

import click

_SECONDS_BETWEEN_LINES = 5  # In a log. A terminal's one line is drawn again more often.
_SECONDS_BETWEEN_REDRAWS = 0.2
_LONG_FROM_ROWS = 5000


class ProgressLine:
    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._shown_at = time.monotonic()
        self._width = 0

    async def show(self, stage: str, done: int, total: int | None) -> None:
        starts_long_stage = done == 0 and (total or 0) >= _LONG_FROM_ROWS
        pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        if not starts_long_stage and time.monotonic() - self._shown_at < pause:
            return
        self._shown_at = time.monotonic()
        text = f"{stage}: {done:,}" + (f" of {total:,}" if total else "")
        if self._redraws:
            self._width = max(self._width, len(text))
            click.echo(f"\r{text:{self._width}}", nl=False, err=True)
        else:
            click.echo(text, err=True)

    def clear(self) -> None:
        if self._width:
            click.echo(f"\r{'':{self._width}}\r", nl=False, err=True)
            self._width = 0

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
