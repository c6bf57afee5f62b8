"""Keeps secrets out of text that an operator or an agent will read."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import quote, quote_plus

from pydantic import SecretStr

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

MASK = "[secret]"

# For secrets that are in no setting, such as a token that a library quotes.
_TELLTALES = (
    re.compile(r"(?i)(\b(?:bearer|basic) +)[\w.~+/=-]{8,}"),
    re.compile(
        r"(?i)((?:api_?key|maxauth|esigauth|password|secret|token|cookie)['\"]? ?[=:,] ?b?)"
        r"(?:'[^']*'|\"[^\"]*\"|(?<!, )(?<!,)[^\s&'\"]+)"
    ),
    re.compile(r"(://)[^\s/@]+(?=@)"),
)


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelt for one in secrets for spelt in (one, quote(one, safe=""), quote_plus(one), repr(one)[1:-1])}
        self._spellings = sorted(filter(None, spellings), key=len, reverse=True)

    @classmethod
    def of(cls, runtime: "Runtime") -> "Masker":
        values = (value for group in runtime.settings_groups for _, value in runtime.load(group))
        secrets = [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
        return cls([*secrets, *(connection.secret for connection in runtime.connections)])

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        for telltale in _TELLTALES:
            text = telltale.sub(rf"\1{MASK}", text)
        return text
