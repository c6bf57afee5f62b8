"""Builds business objects from `object` blocks. The notation is explained at the top of `data/common.txt`."""

import re
from dataclasses import replace

from ..outline import Line
from .model import AUTOKEY, Attribute, BusinessObject, Relation

# What Maximo reports as the length of types that have none of their own.
STORAGE_SIZES = {
    "INTEGER": 12, "SMALLINT": 10, "BIGINT": 19, "AMOUNT": 10, "DURATION": 8, "FLOAT": 8, "YORN": 1,
    "DATE": 4, "DATETIME": 10, "LONGALN": 32000, "CLOB": 999999, "GL": 23,
}  # fmt: skip
SCOPES = ("itemsetid", "orgid", "siteid")


def build_objects(blocks: list[Line], common: dict[str, Line]) -> dict[str, BusinessObject]:
    builder = _Builder(blocks, common)
    objects: dict[str, BusinessObject] = {}
    for block in sorted(blocks, key=lambda block: "extends" in block.options or "copies" in block.options):
        name, options = block.words[1], block.options
        if base := options.get("extends"):
            objects[name] = replace(
                objects[base], name=name, description=block.cell(1), extends=base, view_filter=block.cell(2) or "1"
            )
        elif twin := options.get("copies"):
            objects[name] = replace(objects[twin], name=name, description=block.cell(1))
        else:
            objects[name] = builder.build(block)
    return objects


def _term(word: str) -> str:
    return f"{word}=:{word}" if word.isidentifier() else word


class _Builder:
    def __init__(self, blocks: list[Line], common: dict[str, Line]) -> None:
        self.blocks = {block.words[1]: block for block in blocks}
        self.common = common
        self.lines = {name: self._attribute_lines(block) for name, block in self.blocks.items()}

    def build(self, block: Line) -> BusinessObject:
        name = block.words[1]
        unique_id = block.options.get("id", f"{name.lower()}id")
        attributes: dict[str, Attribute] = {}
        relations: dict[str, Relation] = {}
        for line in self.lines[name].values():
            attribute = self._attribute(line)
            if master := next((word[1:] for word in line.words if word.startswith("@")), None):
                relation = self._lookup(name, attribute.name, master)
                relations[relation.name] = relation
                attribute = replace(attribute, lookup=relation.name)
            attributes[attribute.name] = attribute
            if "long" in line.words:
                long_name = f"{attribute.name}_longdescription"
                remarks = f"The full text behind {attribute.title}. It may hold formatting."
                attributes[long_name] = Attribute(long_name, "LONGALN", 32000, "Details", remarks, persistent=False)
        attributes[unique_id] = Attribute(unique_id, "BIGINT", 19, "Unique ID", "Internal row number.", required=True)
        for line in block.lines:
            if line.words[0] == "link":
                _, relation_name, child, *terms = line.words
                relations[relation_name] = Relation(relation_name, child, tuple(map(_term, terms)))
        key = tuple(block.options.get("key", unique_id).split(","))
        history = block.options.get("history")
        return BusinessObject(name, block.cell(1), key, unique_id, attributes, relations, history=history)

    def _attribute_lines(self, block: Line) -> dict[str, Line]:
        lines = {}
        for line in block.lines:
            first, *rest = line.words
            if first == "use":
                for word in rest:
                    shared = self.common[word.rstrip("!")]
                    head = shared.cells[0] + (" !" if word.endswith("!") else "")
                    lines[shared.words[0]] = Line([head, *shared.cells[1:]], shared.indent)
            elif first != "link":
                lines[first] = line
        return lines

    def _master(self, reference: str) -> tuple[str, str]:
        """`OBJECT.attribute`, or `OBJECT` for its first attribute."""
        object_name, _, attribute = reference.partition(":")[0].partition(".")
        return object_name, attribute or next(iter(self.lines[object_name]))

    def _lookup(self, owner: str, attribute: str, reference: str) -> Relation:
        master, master_attribute = self._master(reference)
        master_key = self.blocks[master].options.get("key", "").split(",")
        required = {name for name, line in self.lines[master].items() if "!" in line.words}
        scopes = [name for name in SCOPES if name in master_key and name in required and name in self.lines[owner]]
        scopes = [name for name in scopes if name != master_attribute]
        usual_name = master if attribute == master_attribute else attribute.upper()
        terms = (f"{master_attribute}=:{attribute}", *map(_term, scopes))
        return Relation(reference.partition(":")[2] or usual_name, master, terms, single=True)

    def _attribute(self, line: Line) -> Attribute:
        name, kind, *flags = line.words
        same_as = None
        if kind[0] in "@=":
            same_as = self._master(kind[1:])
            master = self._attribute(self.lines[same_as[0]][same_as[1]])
            maxtype, length, scale = master.maxtype, master.length, master.scale
            title, remarks = line.cell(1) or master.title, line.cell(2) or master.remarks
        else:
            maxtype, length, scale = parse_type(kind)
            title, remarks = line.cell(1), line.cell(2)
        default = line.options.get("default")
        if default is None and ("zero" in flags or maxtype == "YORN"):
            default = "0"
        return Attribute(
            name,
            maxtype,
            length,
            title,
            remarks,
            scale,
            required=maxtype == "YORN" or not {"!", "zero", "auto"}.isdisjoint(flags),
            persistent="virtual" not in flags,
            read_only="ro" in flags,
            default=AUTOKEY if "auto" in flags else default and default.replace("_", " "),
            domain=next((flag[1:] for flag in flags if flag.startswith("#")), None),
            same_as=same_as,
        )


def parse_type(text: str) -> tuple[str, int, int]:
    """`DECIMAL15.2` is the type DECIMAL with length 15 and scale 2."""
    match = re.fullmatch(r"([A-Z]+)(\d*)\.?(\d*)", text)
    if not match:
        raise ValueError(f"{text!r} is not a type such as ALN50, INTEGER or DECIMAL15.2.")
    maxtype, length, scale = match.groups()
    return maxtype, int(length or STORAGE_SIZES[maxtype]), int(scale or (2 if maxtype == "AMOUNT" else 0))
