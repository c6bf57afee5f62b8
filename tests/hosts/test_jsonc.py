import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permitwork.hosts import jsonc

# Text that looks like syntax, and so would mislead a careless reader.
TEXT = st.lists(
    st.sampled_from(["a", "é", "//", "/*", "*/", '"', "\\", ",", "}", "]", "{", " ", "\n"]), max_size=4
).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
OBJECTS = st.dictionaries(TEXT, VALUES, max_size=3)
GAPS = ["", "", " ", "\n", "\n\t", "\r\n  ", '// note# "a": {,\n', '/* note# } ", */', "\n/* note#\n// */ "]


def typed(value, random):
    """As a person might type it, with numbered comments and trailing commas."""

    def gap():
        return random.choice(GAPS)

    def spell(value):
        if isinstance(value, dict):
            parts, brackets = [f"{spell(key)}:{spell(one)}" for key, one in value.items()], "{}"
        elif isinstance(value, list):
            parts, brackets = [spell(one) for one in value], "[]"
        else:
            return gap() + json.dumps(value, ensure_ascii=False) + gap()
        trailing = random.choice(["", ","]) if parts else ""
        return gap() + brackets[0] + ",".join(parts) + trailing + gap() + brackets[1] + gap()

    numbers = iter(range(10_000))
    return re.sub("#", lambda _: str(next(numbers)), spell(value))


def notes(text):
    return re.findall(r"note\d+", text)


def is_within(shorter, longer):
    rest = iter(longer)
    return all(char in rest for char in shorter)


@settings(max_examples=60)
@given(OBJECTS, st.none() | OBJECTS, VALUES, st.randoms(use_true_random=False))
def test_putting_only_adds_text_and_removing_keeps_every_comment(document, servers, entry, random):
    document = document if servers is None else {"servers": servers} | document
    text = typed(document, random)
    assert jsonc.read(text) == document

    added = jsonc.put(text, ["servers", "ours"], entry)
    assert jsonc.read(added) == document | {"servers": (servers or {}) | {"ours": entry}}
    assert is_within(text, added)

    removed = jsonc.remove(added, ["servers", "ours"])
    assert jsonc.read(removed) == document | {"servers": servers or {}}
    assert notes(removed) == notes(text)


@settings(max_examples=60)
@given(st.dictionaries(TEXT, VALUES, min_size=1, max_size=3), VALUES, st.randoms(use_true_random=False))
def test_any_member_can_be_replaced_or_removed(document, value, random):
    text, key = typed(document, random), random.choice(list(document))
    assert jsonc.read(jsonc.put(text, [key], value)) == document | {key: value}
    assert jsonc.read(jsonc.remove(text, [key])) == {name: one for name, one in document.items() if name != key}


@settings(max_examples=30)
@given(OBJECTS, VALUES, st.sampled_from([None, 2, 4, "\t"]))
def test_strict_json_stays_strict_and_in_its_own_style(servers, entry, indent):
    def dumped(servers):
        return json.dumps({"servers": {"first": 1} | servers, "last": 2}, indent=indent, ensure_ascii=False)

    added = jsonc.put(dumped(servers), ["servers", "ours"], entry)
    assert added == dumped(servers | {"ours": entry})
    assert json.loads(jsonc.remove(added, ["servers", "ours"])) == json.loads(dumped(servers))


@pytest.mark.parametrize(
    "text",
    ["{,}", '{"a":[,]}', '{"a":1,,}', "{} /* open", '{"a": NaN}', "[]", "{'a': 1}", '{"a": 1} {}', '{"a": "open}'],
)
def test_what_is_not_jsonc_is_refused(text):
    with pytest.raises(ValueError):
        jsonc.read(text)


@pytest.mark.parametrize("comment", ["// a \n", "// a\t\n", "// a\u00a0\n", "//\u2028\n", "// a\r"])
@pytest.mark.parametrize("form", ["{#}", '{"a": 1#}', "#"])
def test_a_line_comment_is_kept_to_its_very_end(form, comment):
    added = jsonc.put(form.replace("#", comment), ["b"], {"c": 2})
    assert jsonc.read(added)["b"] == {"c": 2}
    assert re.findall(r"//[^\r\n]*", added) == [comment[:-1]]


def test_putting_the_same_again_changes_nothing():
    added = jsonc.put("  {}", ["a", "b"], {"c": [1]})
    assert jsonc.put(added, ["a", "b"], {"c": [1]}) == added


def test_a_comment_stays_with_its_member():
    text = '{\n  "a": 1 // about a\n}\n'
    added = jsonc.put(text, ["b"], 2)
    assert added == '{\n  "a": 1, // about a\n  "b": 2\n}\n'
    assert jsonc.remove(added, ["b"]) == text
