"""What `permitwork doctor` asks of a Maximo. It only reads."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from permitwork.core.diagnostics.findings import Finding

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.maximo.connector import Maximo


def checks(runtime: "Runtime") -> AsyncIterator[Finding]:
    from permitwork.systems.maximo.doctor.access import examine

    return examine(cast("Maximo", runtime.connector("maximo")))
