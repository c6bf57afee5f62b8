"""Names that go into an address are checked first."""

import re

from permitwork.core.errors import Failure, quoted


def is_name(text: str) -> bool:
    return re.fullmatch(r"\w{1,60}", text, re.ASCII) is not None


def structure_name(text: str) -> str:
    if not is_name(text.strip()):
        problem = f"{quoted(text, 60)} is not the name of an object structure"
        raise Failure("unknown_structure", problem, "find one with maximo://os/search/{words}")
    return text.strip().upper()
