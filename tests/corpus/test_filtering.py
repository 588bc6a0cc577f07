from itertools import permutations
from random import Random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.errors import WildtextError
from wildtext.corpus import filtering, graphs, substrings
from wildtext.corpus.filtering import Filtering, choose_survivors, find_components
from wildtext.corpus.substrings import substring_components, substring_edges

CLASS = st.lists(st.text("abé", min_size=1, max_size=7), unique=True, max_size=30)
VOTED = [
    ("elm college", "elm", 4),
    ("elm college, nj", "elm", 1),
    ("1 elm college", "elm", 1),
    ("elm coll.", "elm", 2),
    ("elm college annex", "annex", 1),
]


def all_pairs(texts):
    return {(a, b) for a, b in permutations(range(len(texts)), 2) if texts[a] in texts[b]}


def components_of(texts, edges):
    graph = nx.empty_graph(len(texts))
    graph.add_edges_from(edges)
    groups = sorted(map(sorted, nx.connected_components(graph)))
    numbers = {node: number for number, group in enumerate(groups) for node in group}
    return [numbers[node] for node in range(len(texts))]


def test_strings_are_joined_through_a_common_part_or_a_common_whole():
    assert substring_components(["elm nj", "1 elm", "oak", "elm"]) == [0, 0, 1, 0]
    assert substring_components(["abc", "bcd", "abcd", "cb"]) == [0, 0, 0, 1]


@given(st.lists(CLASS, max_size=4))
def test_classes_get_the_same_components_together_as_alone(classes):
    assert substring_components(*classes) == [n for c in classes for n in substring_components(c)]


@given(CLASS)
def test_edges_and_components_equal_those_of_all_pairs(texts):
    assert sorted(substring_edges(texts)) == sorted(all_pairs(texts))
    assert substring_components(texts) == components_of(texts, all_pairs(texts))


@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_many_blocks_equals_all_pairs(seed, monkeypatch):
    monkeypatch.setattr(substrings, "_MAX_BLOCK_BYTES", 100)
    random = Random(seed)
    texts = sorted({"".join(random.choices("abc", k=random.randint(5, 11))) for _ in range(400)})
    expected = components_of(texts, all_pairs(texts))
    assert 20 < len(set(expected)) < 380
    assert substring_components(texts) == expected
    assert set(substring_edges(texts)) == all_pairs(texts)


def test_nested_strings_need_few_of_their_quadratic_edges():
    whole = "".join(map(chr, range(0x100, 0x100 + 60)))
    texts = [whole[start:end] for start in range(60) for end in range(start + 1, 61)]
    needed = sum(1 for _ in substrings._edges(texts, minimal_parts_only=True))
    assert needed < sum(1 for _ in substring_edges(texts)) / 10
    assert set(substring_components(texts)) == {0}


@given(CLASS, st.integers(0, 9), st.randoms(use_true_random=False))
def test_one_survivor_a_component_whatever_the_order(texts, seed, random):
    def survivors(texts):
        kept = choose_survivors(texts, substring_components(texts), seed)
        return {text for text, keep in zip(texts, kept, strict=True) if keep}

    chosen = survivors(texts)
    assert len(chosen) == len(set(substring_components(texts)))
    assert not all_pairs(list(chosen))
    assert survivors(random.sample(texts, len(texts))) == chosen


def test_the_seed_gives_every_member_its_chance():
    choices = {tuple(choose_survivors("abc", [0, 0, 0], seed)) for seed in range(30)}
    assert len(choices) == 3


@pytest.mark.parametrize("strings_a_task", [1, 100])
def test_edges_stay_within_a_class(engine, stored, rows, monkeypatch, strings_a_task):
    monkeypatch.setattr(filtering, "_STRINGS_A_TASK", strings_a_task)
    components = find_components(engine, stored("text label count", VOTED), Filtering(), 0)
    assert rows(components, "label component text") == [
        ("annex", 0, "elm college annex"),
        ("elm", 0, "1 elm college"),
        ("elm", 0, "elm college"),
        ("elm", 0, "elm college, nj"),
        ("elm", 1, "elm coll."),
    ]
    kept = [row[:2] for row in rows(components, "label component kept") if row[2]]
    assert kept == [("annex", 0), ("elm", 0), ("elm", 1)]


def test_filtering_can_be_switched_off(engine, stored, rows):
    everything = find_components(
        engine, stored("text label count", VOTED), Filtering(enabled=False), 0
    )
    assert rows(everything, "kept") == [(True,)] * 5


def test_a_class_as_a_networkx_graph_and_as_figure_2(engine, stored):
    components = find_components(engine, stored("text label count", VOTED), Filtering(), 0)
    graph = graphs.class_graph(components, "elm")
    assert set(graph["elm college"]) == {"1 elm college", "elm college, nj"}
    assert graph.number_of_edges() == 2
    assert graph.nodes["elm coll."] == {"component": 1, "kept": True, "count": 2}

    assert graphs.example_class(engine, components, 24) == "elm"
    figure = graphs.draw_class(components, "elm", "Elm $College", max_strings=3)
    assert "3 of 4 strings" in figure.get_suptitle()
    assert len(figure.axes[0].texts) == 3
    with pytest.raises(WildtextError, match="no class 'fir'"):
        graphs.class_graph(components, "fir")
