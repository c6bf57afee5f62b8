"""The dictionary of a fresh sandbox."""

from collections import defaultdict
from functools import cache

from ..outline import Line, read_blocks
from .filler import filler_blocks
from .model import BusinessObject, Dictionary, Domain, DomainValue, Node, SavedQuery, Structure
from .objects import build_objects

TYPICAL_STRUCTURES = 470


@cache
def stock_dictionary() -> Dictionary:
    blocks: dict[str, list[Line]] = defaultdict(list)
    for block in read_blocks(__package__):
        blocks[block.words[0]].append(block)
    common = {line.words[0]: line for block in blocks["common"] for line in block.lines}
    written = sum(len(block.words[1].split(",")) for block in blocks["structure"] if "usewith" not in block.options)
    filler_objects, filler_structures = filler_blocks(blocks["filler"], TYPICAL_STRUCTURES - written)
    blocks["structure"] += filler_structures
    objects = build_objects(blocks["object"] + filler_objects, common)
    structures = [
        _structure(name, block, objects) for block in blocks["structure"] for name in block.words[1].split(",")
    ]
    domains = [_domain(block) for block in blocks["domain"]]
    return Dictionary(objects, {each.name: each for each in structures}, {each.name: each for each in domains})


def _structure(name: str, block: Line, objects: dict[str, BusinessObject]) -> Structure:
    root = Node(block.words[2], "", block.words[2])
    queries = {}
    for line in block.lines:
        if line.words[0] == "query":
            queries[line.cell(1)] = SavedQuery(line.cell(2), line.cell(3))
            continue
        for path in line.words:
            node = root
            for relation in path.split("/"):
                child = objects[node.object_name].relations[relation].child
                node = node.children.setdefault(child.lower(), Node(child, relation, f"{node.path}/{child}"))
    return Structure(
        name,
        block.cell(1) or objects[root.object_name].description,
        root,
        use_with=block.options.get("usewith", "INTEGRATION"),
        auth_app=block.options.get("app"),
        query_only="queryonly" in block.words,
        restriction=block.cell(2) or "1",
        queries=queries,
    )


def _domain(block: Line) -> Domain:
    values = []
    transitions = {}
    for line in block.lines:
        spelling, _, site = line.cells[0].partition("@")
        value, _, maxvalue = spelling.partition("=")
        values.append(DomainValue(value, line.cell(1), maxvalue or value, site or None))
        if line.cell(2):
            transitions[value] = [status.strip() for status in line.cell(2).split(",")]
    return Domain(block.words[1], block.words[2], block.cell(1), tuple(values), transitions)
