import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.search.embeddings import Vectors, packed
from permitwork.core.search.index import MOST_WORDS, WordIndex
from permitwork.core.search.thesaurus import Thesaurus
from permitwork.core.search.words import split_joined, words_of

TEXTS = [
    "Replace the leaking seal on pump P-101",
    "Conveyor bearing is overheating",
    "Storeroom door does not close",
    "Current balance is wrong",
    "Café water heater",
    "Vendor visit",
]


@pytest.fixture(scope="module")
def index():
    built = WordIndex(Thesaurus("vendor, supplier  # both ways\non hand > current balance"))
    for text in TEXTS:
        built.add([(text, 1)])
    return built


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("leaks", 0),
        ("p101", 0),
        ("convyeor", 1),
        ("overhaeting baering", 1),
        ("conv", 1),
        ("store room", 2),
        ("on hand", 3),
        ("CAFE", 4),
        ("waterheater", 4),
        ("suppliers", 5),
        ("suplier", 5),
    ],
)
def test_finds_what_was_meant(index, query, wanted):
    assert index.search(query)[0][0] == wanted


@pytest.mark.parametrize("query", ["", "the of", "zzzzzz", "102", "%*'\""])
def test_finds_nothing_for_nothing(index, query):
    assert index.search(query) == []


def test_weights_and_rarity_decide_the_order():
    index = WordIndex()
    in_remarks = index.add([("pump", 1), ("seal", 0.4)])
    in_title = index.add([("seal", 1)])
    for _ in range(20):
        index.add([("pump", 1)])
    assert [number for number, _ in index.search("seal")] == [in_title, in_remarks]
    assert {number for number, _ in index.search("pump seal", 2)} == {in_title, in_remarks}


def test_a_long_query_is_cut(index):
    assert len(index.query("pump " * 100_000).terms) == MOST_WORDS


def test_splits_words_that_were_run_together():
    assert split_joined("xactlabcost", {"act", "lab", "cost", "co", "st"}) == ["act", "lab", "cost"]


@given(st.text(max_size=60))
def test_any_text_gives_plain_words_and_scores_up_to_one(text):
    index = WordIndex()
    index.add([(text, 1)])
    assert all(0 < score <= 1.0001 for _, score in index.search(text))
    assert all(word.isalnum() for word in words_of(text))


def test_vectors_rank_by_direction():
    vectors = Vectors()
    for number, vector in enumerate(([1, 0, 0], [5, 5, 0], [-1, 0, 0], [0, 0, 0])):
        vectors.add(number, packed(vector))
    assert vectors.nearest(packed([0.2, 0, 0])) == pytest.approx({0: 1, 1: 0.707, 2: -1, 3: 0}, abs=0.01)
