import time
from types import SimpleNamespace

import pytest

from permitwork.core.plans import lifecycle, readback
from permitwork.sandbox.maximo import Switches


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(readback, "_PAUSES_FOR_A_SLOW_WRITE", (0.01,))


@pytest.fixture(params=[Switches, Switches.flipped], ids=["default", "flipped"])
def either_maximo(request, maximo):
    maximo.switches = request.param()


@pytest.fixture
def skip_ahead(monkeypatch):
    """Sets the clock that plans go by this many minutes ahead."""

    def set_clock(minutes):
        monkeypatch.setattr(lifecycle, "time", SimpleNamespace(time=lambda: time.time() + 60 * minutes))

    return set_clock
