import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.console.quoting import compared, shown

OUR_TAGS = re.compile(r'</?(?:q|blockquote|del|ins|span|details)(?: class="\w+")?>|<summary>.*?</summary>')
AWKWARD = st.sampled_from(["<b>", "&amp;", '"', "\n", "\r\n", "\u202e", "\\n", " ", "pump ", "seal ", "word " * 120])
TEXT = st.lists(AWKWARD | st.text(max_size=5), max_size=25).map("".join)


def read_back(markup):
    """The text that a person would take the markup to mean."""

    def unspell(found):
        return {r"\n": "\n", r"\r": "\r", r"\t": "\t"}.get(found[1]) or chr(int(found[1][2:], 16))

    assert str(markup).replace("\n", "").isprintable()
    text = OUR_TAGS.sub("", re.sub(r'<span class="unseen">(.*?)</span>', unspell, str(markup).replace("\n", "")))
    assert "<" not in text
    return html.unescape(text)


@given(TEXT, TEXT)
def test_both_sides_of_a_comparison_say_exactly_their_text(before, after):
    both = compared(before, after)
    assert (read_back(both.before), read_back(both.after)) == (before, after)


@pytest.mark.parametrize("char", ["\u202e", "\u200b", "\x1b", "\u00a0", "\u3164", "\ufe0f", "\U000e0041"])
def test_what_draws_nothing_is_spelt_out(char):
    assert shown(f"a{char}b") == f'<q>a<span class="unseen">U+{ord(char):04X}</span>b</q>'


def test_text_cannot_pass_for_nothing_or_a_number():
    assert len({shown(value) for value in (None, "", "empty", 1, "1", True, "true")}) == 7


def test_only_the_changed_words_are_marked_and_they_are_never_folded():
    padding = "Isolate and tag. " * 100
    both = compared(f"{padding}Torque to 40 Nm. {padding}", f"{padding}Torque to 400 Nm. {padding}")
    assert re.findall("<del>(.*?)</del>", both.before) == ["40"]
    assert re.findall("<ins>(.*?)</ins>", re.sub("<details.*?</details>", "", both.after)) == ["400"]


def test_a_huge_rewrite_is_marked_whole():
    both = compared("a b " * 50_000, "b c " * 50_000)
    assert both.after.count("<ins>") == 1
