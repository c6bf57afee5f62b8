"""Finds what would stop a script from working as a tool, before it reaches Maximo."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator

from permitwork.systems.maximo.scripts.manifest import Script

_TEXT_OR_COMMENT = re.compile(r"""#.*|('''|\"\"\"|'|")(?:\\[\s\S]|(?!\1)[^\\])*+\1""")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+(.+))", re.MULTILINE)
_BUILT_INTO_JYTHON = frozenset(("sys", "time", "math", "array", "itertools", "operator", "__future__"))
_ONLY_IN_PYTHON_2 = frozenset(("urllib2", "httplib", "urlparse", "StringIO", "ConfigParser"))
_COMPILE = """
import sys
try:
    compile(sys.stdin.read(), "script", "exec")
except SyntaxError, error:
    print "line %s: %s" % (error.lineno, error.msg)
"""
_COMPILE_SECONDS = 120


def problems_of(script: Script) -> list[str]:
    manifest, source = script.manifest, script.own_source
    code = _TEXT_OR_COMMENT.sub('""', source)
    problems = [
        f"it imports {name} from Python's library, which some Maximo versions cannot load: use a Java class"
        for name in _imported(code)
        if name in (sys.stdlib_module_names | _ONLY_IN_PYTHON_2) - _BUILT_INTO_JYTHON
    ]
    if not re.search(r"\bresponseBody\s*=(?!=)", code):
        problems.append("it never sets responseBody, so the tool would answer nothing")
    responds = re.search(r"\brespond\(", code) and "def respond(" not in code
    if responds and "tool" not in manifest.include:
        problems.append('it calls respond, which needs include = ["tool"] in the manifest')
    if not responds and "tool" in manifest.include and manifest.permission:
        problems.append("it never calls respond, which is what checks its permission")
    if re.search(r'\b(?:r?f|fr)""', code, re.IGNORECASE):
        problems.append("it has an f-string, which Jython lacks: use % formatting")
    unused = [name for name in manifest.inputs if not re.search(rf"\b{name}\b", source)]
    return problems + [f"it never reads its input {name}" for name in unused]


def _imported(code: str) -> Iterator[str]:
    for package, listed in _IMPORT.findall(code):
        yield from [package] if package else re.findall(r"(?:^|,)\s*(\w+)", listed)


def syntax_problems(script: Script) -> list[str] | None:
    """Compiles the script, without running it. None where Jython is not installed or does not start."""
    if (jython := shutil.which("jython")) is None:
        return None
    source = script.own_source.encode("ascii", "replace")  # Other characters can stand only in text and comments.
    try:
        command = [jython, "-c", _COMPILE]
        compiled = subprocess.run(command, input=source, capture_output=True, timeout=_COMPILE_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return [
        f"Jython cannot compile {line}" for line in compiled.stdout.decode().splitlines() if line.startswith("line")
    ]
