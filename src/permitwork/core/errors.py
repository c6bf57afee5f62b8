"""The one form that every failure takes: `code: what was wrong; what to do`."""

import json
from collections.abc import Iterable

from pydantic import ValidationError

from permitwork.core.records.text import shortened

_LONGEST_PART = 10_000  # A problem or a remedy may repeat what it was given.


class Failure(Exception):
    def __init__(self, code: str, problem: str, remedy: str) -> None:
        super().__init__(
            f"{code}: {shortened(problem.removesuffix('.'), _LONGEST_PART)}; {shortened(remedy, _LONGEST_PART)}"
        )
        self.code = code
        self.problem = problem
        self.remedy = remedy


class Outdated(Failure):
    """What we knew of a system may be wrong. The call is made once more, with its metadata fetched afresh."""


class TooLarge(Failure):
    def __init__(self, limit: int, setting: str | None = "MCP_MAX_ATTACHMENT_MB") -> None:
        remedy = "use a smaller file" + (f", or ask the operator to raise {setting}" if setting else "")
        super().__init__("file_too_large", f"the file is larger than {limit:,} bytes", remedy)


class UnknownName(Outdated):
    """A name that metadata does not hold, with the nearest ones that it does."""

    def __init__(self, code: str, owner: str, name: str, known: Iterable[str], remedy: str) -> None:
        close = nearest(name, known)
        suggestion = f"did you mean {', '.join(close)}? Otherwise " if close else ""
        super().__init__(code, f"{owner} {quoted(name, 80)}", suggestion + remedy)


def nearest(name: str, known: Iterable[str], limit: int = 4) -> list[str]:
    from rapidfuzz import fuzz

    wanted = name[:80].lower()

    def likeness(candidate: str) -> float:
        lowered = candidate.lower()
        one_holds_other = min(len(wanted), len(lowered)) > 2 and (wanted in lowered or lowered in wanted)
        has_same_ends = (wanted[:2], wanted[-2:]) == (lowered[:2], lowered[-2:])  # MXWO for MXAPIWO.
        return fuzz.ratio(wanted, lowered) + (25 if one_holds_other or has_same_ends else 0)

    ranked = sorted(((likeness(candidate), candidate) for candidate in set(known)), key=lambda hit: (-hit[0], hit[1]))
    return [candidate for score, candidate in ranked[:limit] if score >= 55]


def quoted(value: object, limit: int | None = None) -> str:
    """A value on one line, in quotes if it is text, so that it cannot pass for our own words."""
    if isinstance(value, str) and limit is not None and len(value) > limit:
        return f"{quoted(value[:limit])}…"
    return printable(json.dumps(value, ensure_ascii=False, default=str))


def printable(text: str) -> str:
    """Spells out line breaks, terminal controls and direction marks."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1].replace("\x7f", r"\u007f") for char in text)


def list_problems(error: ValidationError) -> str:
    """Every problem with its key. Values are left out, since one may be a secret."""
    problems = []
    for problem in error.errors(include_input=False)[:10]:
        key = printable(".".join(map(str, problem["loc"]))[:80])
        message = "is not known" if problem["type"] == "extra_forbidden" else problem["msg"]
        message = "is required" if problem["type"] == "missing" else message.removeprefix("Value error, ")
        problems.append(f"{key} {message.removeprefix('Input ')}".strip())
    return ", and ".join(problems)
