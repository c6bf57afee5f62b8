import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permitwork.sandbox.tdoms.company.code import CUSTOMER, ORDERS, PARTS
from permitwork.sandbox.tdoms.services.compiler import diagnose


def test_the_seeded_source_compiles():
    parts = [part for parts in PARTS.values() for part in parts]
    assert [found for part in parts for found in diagnose(part.attribute, part.source, CUSTOMER + ORDERS)] == []


@pytest.mark.parametrize(
    ("attribute", "source", "expected"),
    [
        ("RPGLE", "dcl-s a int(10);\na = 1\na = 2;", [(2, "RNF0637")]),
        ("RPGLE", "dcl-s a int(10);\na = b;", [(2, "RNF7030")]),
        ("RPGLE", "dcl-s a int(10);\nif a = 1;\na = 2;", [(2, "RNF5177")]),
        ("RPGLE", "dcl-s a char(9);\na = 'x;//y' +\n  %trim(a); // b = c\nif a = ''\n or a = 'b';\nendif;", []),
        ("CLLE", "PGM\nCHGVAR &A 1 /* &B */\nENDPGM", [(2, "CPD0727")]),
    ],
)
def test_mistakes_are_found_on_their_lines(attribute, source, expected):
    assert [(found.line, found.id) for found in diagnose(attribute, source)] == expected


@settings(max_examples=50)
@given(st.sampled_from(["RPGLE", "CLLE"]), st.text("if end;'/*&a=(\n"))
def test_any_text_gives_lines_that_exist(attribute, source):
    assert all(0 <= found.line <= len(source.splitlines()) for found in diagnose(attribute, source))
