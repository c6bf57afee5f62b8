r"""`like` patterns: `%` is any text, `_` is one character, and `\` makes the next of these three literal."""

import re
from collections.abc import Callable

_PIECE = re.compile(r"\\([%_\\])|(_)|(%)|(.)", re.S)

Segment = list[str | None]  # The characters between two `%`. None stands for `_`.


def escaped(text: str) -> str:
    return re.sub(r"([%_\\])", r"\\\1", text)


def containing(text: str) -> str:
    return f"%{escaped(text)}%"


def segments(pattern: str) -> list[Segment]:
    found: list[Segment] = [[]]
    for literal, one, many, plain in _PIECE.findall(pattern):
        if many:
            found.append([])
        else:
            found[-1].append(None if one else literal or plain)
    return found


def matcher(pattern: str) -> Callable[[str], bool]:
    """Atomic groups keep the match from backtracking, so no pattern can take exponential time."""
    first, *rest = ("".join("." if char is None else re.escape(char) for char in part) for part in segments(pattern))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    expression = re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.S | re.I)
    return lambda text: expression.fullmatch(text) is not None
