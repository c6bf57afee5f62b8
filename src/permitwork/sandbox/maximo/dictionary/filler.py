"""Invented objects and structures, which bring the dictionary to the size of a real one."""

from itertools import islice, product

from ..outline import Line


def filler_blocks(blocks: list[Line], structures: int) -> tuple[list[Line], list[Line]]:
    """Object blocks and structure blocks: one object for each subject and kind, with two structures on it."""
    parts = {block.words[1]: block.lines for block in blocks}
    objects, structure_blocks = [], []
    for kind, subject in islice(product(parts["kinds"], parts["subjects"]), max(structures, 0) // 2):
        name, noun = f"X{subject.cell(0)}{kind.cell(0)}", f"{subject.cell(1)} {kind.cell(1)}"
        lines = [Line([cell.format(noun) for cell in line.cells], line.indent) for line in parts["attributes"]]
        objects.append(Line([f"object {name} key=siteid,recordnum", f"{noun.capitalize()} records"], 0, lines))
        structure_blocks.append(Line([f"structure MXAPI{name},MX{name} {name}"], 0))
    return objects, structure_blocks
