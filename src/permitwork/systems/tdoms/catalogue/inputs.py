"""An operation's inputs: flat for the agent, nested as TD/OMS wants them on the wire.

Their notation, in which a word is a name followed by any of these, in this order:

    :10       at most 10 characters or, for a list, entries
    #  ?      a number; true or false
    <A|B>     only these values
    (A|B)     any text, and these special values
    []  [#]   a list of texts; of numbers
    !         must be given
    =A        always sent as A
    ~A        sent as A unless given, and shown so to the approver
    {  }      encloses a nested object. With @A before it, that is sent only when entityCode is A
    [  ]      encloses the entries of a list of objects
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.records.text import was_shortened
from permitwork.systems.tdoms.catalogue.dates import to_number

Values = dict[str, Any]
Form = Literal["text", "number", "boolean", "texts", "numbers", "entries", "group"]

_WORD = re.compile(
    r"(?P<wire>\w+)(:(?P<most>\d+))?(?P<mark>[#?]|\[#?])?(<(?P<only>.*)>)?(\((?P<special>.*)\))?(?P<required>!)?"
    r"(=(?P<fixed>.*)|~(?P<default>.*))?(@(?P<entity>[^{]+))?(?P<opens>[{\[])?"
)
_FORMS = {"#": "number", "?": "boolean", "[]": "texts", "[#]": "numbers", "[": "entries", "{": "group"}

# TD/OMS spells one thing in several ways. An agent needs only the one on the right.
OUR_NAMES = {
    **dict.fromkeys(("fixNumber", "task", "taskCode"), "taskNumber"),
    **dict.fromkeys(("toFix", "toFixNumber"), "toTaskNumber"),
    **{f"multi{verb}Data": "objects" for verb in ("Change", "Disconnect", "Lock", "Move", "Unlock")},
    "objectList": "objects",
    "relatedFixNumber": "relatedTaskNumber",
    "application": "applicationCode",
    "environment": "environmentCode",
    "requestCode": "requestNumber",
    "ratificationGroupCode": "ratificationGroup",
    "object": "objectCode",
    "member": "memberCode",
}
TASK_KEY = ("applicationCode", "taskNumber")  # Given once, even where each entry of a list repeats it.
_UPPER_CASE = re.compile(
    r"(?i)application(Code\w*)?$|(task|request)Number$|environment(Code)?$|^programmer$|objectType$|^fixStatus$"
)


@dataclass(frozen=True)
class Input:
    wire: str
    form: Form
    most: int | None
    only: tuple[str, ...]
    special: tuple[str, ...]
    required: bool
    fixed: str | None
    default: str | None
    entity: str | None
    inner: tuple["Input", ...]

    @property
    def name(self) -> str:
        return OUR_NAMES.get(self.wire, self.wire)

    @property
    def is_date(self) -> bool:
        return self.form == "number" and self.wire.endswith("Date")

    @property
    def entry_inputs(self) -> dict[str, "Input"]:
        return {one.name: one for one in self.inner if one.name not in TASK_KEY}

    @property
    def takes(self) -> str:
        if self.form == "entries":
            return "list of {" + ", ".join(name + "!" * one.required for name, one in self.entry_inputs.items()) + "}"
        if self.only:
            return "|".join(self.only)
        if self.form != "text":
            return "date as 2025-03-31" if self.is_date else self.form
        return " or ".join([f"text({self.most})" if self.most else "text", *self.special])


def parse(notation: str) -> tuple[Input, ...]:
    return tuple(_until_closed(iter(notation.split())))


def _until_closed(words: Iterator[str]) -> Iterator[Input]:
    for word in words:
        if word in ("}", "]"):
            return
        found = _WORD.fullmatch(word)
        assert found, word
        yield Input(
            wire=found["wire"],
            form=cast("Form", _FORMS.get(found["opens"] or found["mark"], "text")),
            most=int(found["most"]) if found["most"] else None,
            only=tuple(found["only"].split("|")) if found["only"] else (),
            special=tuple(found["special"].split("|")) if found["special"] else (),
            required=bool(found["required"]),
            fixed=found["fixed"],
            default=found["default"],
            entity=found["entity"],
            inner=tuple(_until_closed(words)) if found["opens"] else (),
        )


def everything_in(layout: Iterable[Input]) -> Iterator[Input]:
    """Groups and their contents. Of a list's entries, only what they all share."""
    for one in layout:
        yield one
        yield from everything_in(part for part in one.inner if one.form == "group" or part.name in TASK_KEY)


def offered(layout: Iterable[Input]) -> dict[str, Input]:
    return {one.name: one for one in everything_in(layout) if one.form != "group" and one.fixed is None}


def inputs_of(notation: str) -> dict[str, Input]:
    return offered(parse(notation))


def flattened(layout: Sequence[Input], body: Mapping[str, Any]) -> Values:
    """A request body in the vendor's own nesting, as flat inputs."""
    parts = {one.wire: one for one in everything_in(layout)}
    flat: Values = {}
    for key, value in body.items():
        part = parts.get(key)
        if part and part.form == "group" and isinstance(value, dict):
            merge(flat, flattened(part.inner, value))
        elif part and part.form == "entries" and isinstance(value, list) and all(isinstance(e, dict) for e in value):
            entries = [flattened(part.inner, entry) for entry in value]
            for entry in entries:
                merge(flat, {name: entry.pop(name) for name in TASK_KEY if name in entry})
            merge(flat, {key: entries})
        elif part and part.fixed is not None:
            if str(value).lower() != part.fixed.lower():
                raise bad_input(f"{key} is always sent as {part.fixed}", "leave it out")
        elif (key, value) != ("updateBuffer", "1"):
            merge(flat, {key: value})
    return flat


def merge(values: Values, more: Mapping[str, Any]) -> Values:
    for key, value in more.items():
        name = OUR_NAMES.get(key, key)
        if value is not None and values.setdefault(name, value) != value:
            raise bad_input(f"{quoted(name, 40)} is given with two different values", "give one")
    return values


def checked(owner: str, inputs: Mapping[str, Input], given: Mapping[str, Any]) -> Values:
    """The values in their proper form. TD/OMS ignores an unknown key and may cut long text, so both are refused."""
    values = merge({}, given)
    for name in values.keys() - inputs.keys():
        raise UnknownName("bad_arguments", f"{owner} has no input", name, inputs, f"it takes {', '.join(inputs)}")
    if missing := [one for name, one in inputs.items() if one.required and values.get(name) in (None, "", [])]:
        raise bad_input(f"{owner} needs {', '.join(f'{one.name} ({one.takes})' for one in missing)}", "state it")
    return {name: _value(one, values[name]) for name, one in inputs.items() if name in values}


def _value(one: Input, given: Any) -> Any:
    try:
        value = _list(one, given) if one.form in ("texts", "numbers", "entries") else _scalar(one, one.form, given)
    except ValueError:
        raise bad_input(f"{one.name} takes {one.takes}, not {quoted(str(given), 40)}", "correct it") from None
    if one.most and isinstance(value, str | list) and len(value) > one.most:
        unit = "characters" if isinstance(value, str) else "entries"
        raise bad_input(f"{one.name} holds {one.most} {unit}, not {len(value)}", "shorten it")
    if was_shortened(value):
        raise bad_input(f"{one.name} holds text that was shortened for display", "give the whole text")
    return value


def _list(one: Input, given: Any) -> list[Any]:
    if isinstance(given, str):
        given = [part.strip() for part in given.split(",") if part.strip()]
    items = given if isinstance(given, list) else [given]
    if one.form != "entries":
        return [_scalar(one, "number" if one.form == "numbers" else "text", item) for item in items]
    if "objectCode" in one.entry_inputs:
        items = [{"objectCode": item} if isinstance(item, str) else item for item in items]
    if not all(isinstance(item, dict) for item in items):
        raise ValueError
    return [checked(f"an entry of {one.name}", one.entry_inputs, item) for item in items]


def _scalar(one: Input, form: Form, given: Any) -> Any:
    if isinstance(given, dict | list):
        raise ValueError
    if form == "boolean":
        return bool(("false", "true", "0", "1").index(str(given).lower()) % 2)
    if one.is_date and re.fullmatch(r"\d{4}-\d\d-\d\d", str(given)):
        to_number(given)
        return given
    if form == "number":
        if not re.fullmatch(r"-?\d{1,15}(\.\d{1,9})?", str(given)):
            raise ValueError
        return int(number) if (number := float(given)).is_integer() else number
    text = str(int(given) if isinstance(given, bool) and one.only else given)
    text.encode()  # Half a surrogate pair cannot be sent.
    if one.only:
        return one.only[[choice.upper() for choice in one.only].index(text.upper())]
    return text.strip().upper() if _UPPER_CASE.search(one.name) else text


def nested(layout: Iterable[Input], values: Mapping[str, Any]) -> Values:
    """Groups and lists are sent even when empty: TD/OMS gives a missing key a default, which may mean anything."""
    body: Values = {}
    for one in layout:
        value: Any = values.get(one.name, one.default) if one.fixed is None else one.fixed
        if one.form == "group":
            if one.entity in (None, values.get("entityCode")):
                body[one.wire] = nested(one.inner, values)
        elif one.form == "entries":
            shared = {name: values[name] for name in TASK_KEY if name in values}
            body[one.wire] = [nested(one.inner, shared | entry) for entry in value or ()]
        elif isinstance(value, str) and one.form != "text":  # A date, or a value that the notation gives.
            body[one.wire] = to_number(value) if one.is_date else _scalar(one, one.form, value)
        elif value is not None:
            body[one.wire] = value
        elif one.form == "numbers":
            body[one.wire] = []
    return body


def bad_input(problem: str, remedy: str) -> Failure:
    return Failure("bad_arguments", problem, remedy)
