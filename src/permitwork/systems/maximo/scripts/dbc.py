"""A script's three records as a DBC file, which Maximo's runscriptfile loads on Db2, Oracle or SQL Server."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from permitwork.systems.maximo.scripts.manifest import Script

_PIECE = 900  # Characters. Oracle's literals hold 4,000 bytes.
# A runner that splits statements, strips comments or folds lines must find nothing to act on.
_AWKWARD = re.compile(r"([;\x00-\x1f]|-(?=-)|/(?=\*))")


class _Dialect(NamedTuple):
    target: str
    prefix: str  # Of a literal.
    joiner: str
    character: str  # The function from a code to its character.
    stored: str  # The source so far, in a type that can be added to.


_DIALECTS = (
    _Dialect("db2", "", " || ", "chr", "source"),
    _Dialect("oracle", "", " || ", "chr", "source"),
    _Dialect("sqlserver", "N", " + ", "char", "cast(source as nvarchar(max))"),
)


def dbc_of(script: Script, *, has_mcptool: bool) -> str:
    """Loading it again replaces the records. The script stays inactive until its whole source is in."""
    manifest = script.manifest
    where = f"where autoscript = '{manifest.name}'"
    statements = [("all", sql) for sql in _records(script, has_mcptool)]
    statements += [(dialect.target, sql) for dialect in _DIALECTS for sql in _texts(script, dialect, has_mcptool)]
    statements.append(("all", f"update autoscript set active = 1 {where}"))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<!DOCTYPE script SYSTEM "script.dtd">',
        f'<script author="permitwork" scriptname={quoteattr(file_stem(script))}>',
        f"  <description>{escape(manifest.title)}</description>",
        "  <statements>",
        f'    <freeform description="Install the automation script {manifest.name}">',
        *(f'      <sql target="{target}">{escape(sql)}</sql>' for target, sql in statements),
        "    </freeform>",
        "  </statements>",
        "</script>",
    ]
    return "\n".join(lines) + "\n"


def file_stem(script: Script) -> str:
    return re.sub(r"\W", "_", script.manifest.name)


def _records(script: Script, has_mcptool: bool) -> Iterator[str]:
    """Without their free text. As in IBM's own files, the runner translates `.nextval` for SQL Server."""
    manifest, name = script.manifest, f"'{script.manifest.name}'"
    if has_mcptool:
        yield f"delete from mcptool where name = {name} and type = 'AUTOSCRIPT'"
    yield f"delete from autoscriptvars where autoscript = {name}"
    yield f"delete from autoscript where autoscript = {name}"
    row: dict[str, str | int] = {"autoscript": name, "status": "'Active'", "version": f"'{manifest.version}'"}
    row |= dict.fromkeys(("createddate", "statusdate", "changedate"), "current_timestamp")
    row |= {"changeby": "'MAXADMIN'", "langcode": "'EN'", "scriptlanguage": "'jython'", "loglevel": "'ERROR'"}
    row |= {"hasld": 0, "userdefined": 1, "interface": 0, "active": 0}
    yield _insert("autoscript", row | ({"aitool": int(manifest.tool)} if has_mcptool else {}))
    for variable in script.variables(has_aitool=has_mcptool):
        row = {key: f"'{variable[key]}'" for key in ("varname", "vartype", "varbindingtype", "literaldatatype")}
        row |= {"autoscript": name, "allowoverride": int(variable["allowoverride"]), "accessflag": 0}
        yield _insert("autoscriptvars", row)
    if has_mcptool and manifest.tool:
        row = {"name": name, "type": "'AUTOSCRIPT'", "title": name, "mcpreadonly": int(manifest.read_only)}
        yield _insert("mcptool", row | {"queryapiasresp": 0, "userdefined": 1, "mcpdml": 0})


def _insert(table: str, row: Mapping[str, str | int]) -> str:
    row = {f"{table}id": f"{table}seq.nextval", **row}
    return f"insert into {table} ({', '.join(row)}) values ({', '.join(map(str, row.values()))})"


def _texts(script: Script, dialect: _Dialect, has_mcptool: bool) -> Iterator[str]:
    manifest, source = script.manifest, script.source
    where = f"where autoscript = '{manifest.name}'"
    yield f"update autoscript set description = {_text(manifest.description, dialect)} {where}"
    for variable in script.variables(has_aitool=has_mcptool):
        column = "description" if "description" in variable else "varbindingvalue"
        text = _text(str(variable[column]), dialect)
        yield f"update autoscriptvars set {column} = {text} {where} and varname = '{variable['varname']}'"
    if has_mcptool and manifest.tool:
        title = _text(manifest.title, dialect)
        yield f"update mcptool set title = {title} where name = '{manifest.name}' and type = 'AUTOSCRIPT'"
    for start in range(0, len(source), _PIECE):
        so_far = dialect.stored + dialect.joiner if start else ""
        yield f"update autoscript set source = {so_far}{_text(source[start : start + _PIECE], dialect)} {where}"


def _text(text: str, dialect: _Dialect) -> str:
    pieces = [
        f"{dialect.character}({ord(piece)})" if index % 2 else dialect.prefix + _literal(piece)
        for index, piece in enumerate(_AWKWARD.split(text))
        if piece
    ]
    return dialect.joiner.join(pieces)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
