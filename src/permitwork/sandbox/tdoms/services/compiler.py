"""Not a compiler: it knows a few plain mistakes in free-form RPG and in CL, and passes everything else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

WORD = re.compile(r"(?<![\w%*.])[a-z_]\w*")
CLOSERS = {"if": "endif", "dow": "enddo", "dou": "enddo", "for": "endfor", "select": "endsl", "monitor": "endmon"}
CLOSERS |= {"dcl-proc": "end-proc", "begsr": "endsr"}
CONTINUES = re.compile(r"(and|or|not|to|by)\b|\W")
ASSIGNMENT = re.compile(r"(?:eval\s+)?([\w.]+\s*[-+*/]?=.*)", re.DOTALL)
FAILS_FROM = 20


@dataclass(frozen=True)
class Diagnostic:
    line: int
    id: str
    severity: int
    text: str


def diagnose(attribute: str, source: str, included: str = "") -> list[Diagnostic]:
    """`included` is the source of the files and copybooks that this one names."""
    if attribute.endswith("RPGLE"):
        found = list(_rpg(_code(source, r"//.*|^\s*/\w.*|^\*\*free.*"), set(WORD.findall(included.lower()))))
    elif attribute.startswith("CL"):
        found = list(_cl(_code(source, r"/\*.*?\*/")))
    else:
        found = []
    return sorted(found, key=lambda diagnostic: diagnostic.line)


def fails(diagnostics: list[Diagnostic]) -> bool:
    return any(diagnostic.severity >= FAILS_FROM for diagnostic in diagnostics)


def _code(source: str, comments: str) -> list[tuple[int, str]]:
    """Numbered lines in lower case, without comments or the contents of literals."""
    noise = re.compile(f"('[^']*')|{comments}")
    lines = (noise.sub(lambda match: "''" if match[1] else "", line).strip() for line in source.lower().splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def _cl(lines: list[tuple[int, str]]) -> Iterator[Diagnostic]:
    text = "\n".join(line for _, line in lines)
    declared = set(re.findall(r"\bdcl\s+(?:var\()?(&\w+)", text))
    if not re.search(r"\bdclf\b", text):
        for number, line in lines:
            for name in sorted(set(re.findall(r"&\w+", line)) - declared):
                yield Diagnostic(number, "CPD0727", 40, f"No DCL declares variable {name.upper()}.")
    if not re.search(r"\bendpgm\b", text):
        yield Diagnostic(0, "CPD0725", 10, "The source has no ENDPGM.")


def _rpg(lines: list[tuple[int, str]], known: set[str]) -> Iterator[Diagnostic]:
    statements: list[tuple[int, str]] = []
    pending, start = "", 0
    for (number, line), (_, following) in pairwise([*lines, (0, "end")]):
        start = start if pending else number
        *ended, pending = f"{pending} {line}".strip().split(";")
        statements += [(start, statement.strip()) for statement in ended]
        if pending and _looks_finished(pending, following):
            yield Diagnostic(number, "RNF0637", 30, "The statement does not end with a semicolon.")
            statements.append((start, pending))
            pending = ""
    yield from _undefined(statements, known)
    yield from _unbalanced(statements)


def _looks_finished(pending: str, following: str) -> bool:
    if pending.startswith(("exec sql", "dcl-", "ctl-opt")) and not following.startswith(("dcl-", "end")):
        return False
    ends_in_operator = re.search(r"([-+*/=<>:(,]|\b(and|or|not))$", pending)
    goes_on = CONTINUES.match(following) and not following.startswith("*in")
    return not ends_in_operator and not goes_on and pending.count("(") <= pending.count(")")


def _undefined(statements: list[tuple[int, str]], known: set[str]) -> Iterator[Diagnostic]:
    """Only assignments are checked. Any word of a declaration counts as declared."""
    known = known | {"and", "or", "not", "sqlcode", "sqlstate"}
    for _, statement in statements:
        if statement.startswith("dcl-") or re.match(r"\w+\s+\w+(\(|$)", statement):
            known |= set(WORD.findall(statement))
    for number, statement in statements:
        if assignment := ASSIGNMENT.fullmatch(statement):
            for name in sorted(set(WORD.findall(re.sub(r"\w?''", "", assignment[1]))) - known):
                yield Diagnostic(number, "RNF7030", 30, f"Nothing defines the name {name.upper()}.")


def _unbalanced(statements: list[tuple[int, str]]) -> Iterator[Diagnostic]:
    open_blocks: list[tuple[int, str]] = []
    for number, statement in statements:
        verb = re.split(r"[\s(]", statement)[0].removesuffix("-each")
        if verb in CLOSERS:
            open_blocks.append((number, CLOSERS[verb]))
        elif open_blocks and verb == open_blocks[-1][1]:
            open_blocks.pop()
        elif verb in CLOSERS.values():
            yield Diagnostic(number, "RNF5177", 30, f"{verb.upper()} closes no open block.")
    for number, closer in open_blocks:
        yield Diagnostic(number, "RNF5177", 30, f"This block has no {closer.upper()}.")
