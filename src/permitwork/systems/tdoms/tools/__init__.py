"""TD/OMS's tools, in the order in which they are listed."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from permitwork.core.tools.definition import Tool


class Tools(Sequence[Tool]):
    """Made when first asked for, so that a server without TD/OMS never reads the catalogue."""

    @cached_property
    def _all(self) -> tuple[Tool, ...]:
        from permitwork.systems.tdoms.tools.named import full_tools
        from permitwork.systems.tdoms.tools.seven import CORE_TOOLS

        return (*CORE_TOOLS, *full_tools())

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def __len__(self) -> int:
        return len(self._all)
