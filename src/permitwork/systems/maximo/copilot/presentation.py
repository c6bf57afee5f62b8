"""Edits an application's XML by control id. Every other byte stays as it was, so the diff holds only the edit."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.parsers import expat

from permitwork.core.errors import Failure, UnknownName, quoted

_DEEPEST = 200
_EMPTY_TAG = re.compile(rb"""<(?:[^"'>]|"[^"]*"|'[^']*')*+(?<=/)>""")


@dataclass
class Control:
    tag: str
    attributes: dict[str, str]
    parent: "Control | None" = field(repr=False)
    start: int  # Offsets are in bytes of UTF-8.
    closing: int | None = None  # Of its end tag. None for <tag/>.
    end: int = 0

    @property
    def id(self) -> str:
        return self.attributes.get("id", "")


class Presentation:
    def __init__(self, xml: str, what: str = "the presentation") -> None:
        self._bytes = xml.encode(errors="replace")
        self.controls = _Reader(self._bytes).read(what)

    @property
    def xml(self) -> str:
        return self._bytes.decode()

    @property
    def repeated_ids(self) -> set[str]:
        return {name for name, uses in Counter(control.id for control in self.controls).items() if name and uses > 1}

    def control(self, control_id: str) -> Control:
        found = [control for control in self.controls if control.id == control_id]
        if not found:
            known = filter(None, (control.id for control in self.controls))
            raise UnknownName("unknown_control", "there is no control", control_id, known, "call again without ops")
        if len(found) > 1:
            problem = f"{len(found)} controls have the id {quoted(control_id, 80)}"
            raise Failure("ambiguous_control", problem, "replace a control that holds them")
        return found[0]

    def text_of(self, control: Control) -> str:
        return self._bytes[control.start : control.end].decode()

    def removed(self, control: Control) -> "Presentation":
        return self._spliced(control.start - len(self._lead(control)), control.end, b"")

    def replaced(self, control: Control, xml: str) -> "Presentation":
        return self._spliced(control.start, control.end, _laid_out(xml, self._lead(control)))

    def inserted(self, control: Control, position: str, xml: str) -> "Presentation":
        lead = self._lead(control)
        if position == "before":
            return self._spliced(control.start, control.start, _laid_out(xml, lead) + lead)
        if position == "after":
            return self._spliced(control.end, control.end, lead + _laid_out(xml, lead))
        if children := [one for one in self.controls if one.parent is control]:
            return self.inserted(children[-1], "after", xml)
        inner = lead and lead + b"\t"
        added = inner + _laid_out(xml, inner) + lead
        if control.closing is None:
            return self._spliced(control.end - len(b"/>"), control.end, b">%s</%s>" % (added, control.tag.encode()))
        return self._spliced(len(self._bytes[: control.closing].rstrip()), control.closing, added)

    def _lead(self, control: Control) -> bytes:
        """The line break and indent before a control that starts its line."""
        before = self._bytes[: control.start]
        text = before.rstrip(b" \t")
        return before[len(text.removesuffix(b"\n").removesuffix(b"\r")) :] if text.endswith(b"\n") else b""

    def _spliced(self, start: int, end: int, new: bytes) -> "Presentation":
        return Presentation((self._bytes[:start] + new + self._bytes[end:]).decode(), "the edited presentation")


def _laid_out(xml: str, lead: bytes) -> bytes:
    """The fragment must stand by itself, or it could close its neighbours' tags."""
    wrapped = Presentation(f"<fragment>{xml}</fragment>", "xml")
    if len(wrapped.controls) == 1 or not all(control.id for control in wrapped.controls[1:]):
        raise Failure("bad_xml", "xml must hold controls, each with an id", 'write <textbox id="..." .../>')
    return (lead or b"\n").join(xml.strip().encode(errors="replace").splitlines())


class _Reader:
    def __init__(self, document: bytes) -> None:
        self._document = document
        self._parser = expat.ParserCreate("UTF-8")
        self._controls: list[Control] = []
        self._open: list[Control] = []

    def read(self, what: str) -> list[Control]:
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._doctype
        try:
            self._parser.Parse(self._document, True)
        except expat.ExpatError as error:
            raise Failure("bad_xml", f"{what} is not usable XML ({error})", "correct it; nothing was staged") from None
        return self._controls

    def _doctype(self, *_: object) -> None:
        raise expat.ExpatError("it has a DOCTYPE")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= _DEEPEST:
            raise expat.ExpatError(f"it is more than {_DEEPEST} levels deep")
        control = Control(tag, attributes, self._open[-1] if self._open else None, self._parser.CurrentByteIndex)
        self._controls.append(control)
        self._open.append(control)

    def _end(self, tag: str) -> None:
        """Expat stands before an end tag, but after the whole of <tag/>."""
        control, here = self._open.pop(), self._parser.CurrentByteIndex
        has_no_children = self._controls[-1] is control
        if has_no_children and _EMPTY_TAG.fullmatch(self._document, control.start, here):
            control.end = here
        else:
            control.closing, control.end = here, self._document.index(b">", here) + 1
