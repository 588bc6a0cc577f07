from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildtext.common.errors import WildtextError
from wildtext.corpus import voting
from wildtext.corpus.cleaning import CleaningRules


@pytest.fixture(scope="module")
def vote(new_engine, stored):
    def run(mentions, majority=0.5):
        engine, rule = new_engine(), voting.Voting(majority=majority)
        cleaned = voting.clean(
            engine, "cleaned", stored("text id count", mentions), CleaningRules()
        )
        votes = voting.confidence_scores(engine, cleaned)
        dropped = voting.dropped_strings(engine, cleaned, votes, rule)
        return votes, voting.majority_vote(engine, votes, rule), dropped

    return run


MENTIONS = [
    ("Elm Univ", "elm", 2),
    ("ELM  UNIV", "elm", 1),
    ("elm univ", "oak", 1),
    ("Lab", "elm", 2),
    ("Lab", "oak", 2),
    ("Dept", "elm", 2),
    ("Dept", "oak", 1),
    ("Dept", "ash", 1),
    ("7", "ash", 5),
]


def test_confidence_is_a_labels_share_of_a_cleaned_strings_occurrences(vote, rows):
    votes, _, _ = vote(MENTIONS)
    assert rows(votes, "text label confidence") == [
        ("dept", "ash", 0.25),
        ("dept", "elm", 0.5),
        ("dept", "oak", 0.25),
        ("elm univ", "elm", 0.75),
        ("elm univ", "oak", 0.25),
        ("lab", "elm", 0.5),
        ("lab", "oak", 0.5),
    ]


def test_a_winner_needs_more_than_half_and_the_rest_is_kept_with_its_rule(vote, rows):
    _, voted, dropped = vote(MENTIONS)
    assert rows(voted, "text label count") == [("elm univ", "elm", 3)]
    assert set(rows(dropped, "text rule")) == {
        ("7", "min_letters"),
        ("dept", "no_majority"),
        ("lab", "no_majority"),
        ("elm univ", "outvoted"),
    }


def test_an_empty_corpus_names_its_cause(vote):
    with pytest.raises(WildtextError, match="empty: no string has a majority"):
        vote(MENTIONS, majority=0.75)
    with pytest.raises(WildtextError, match="empty: cleaning drops every string"):
        vote([("7", "ash", 5)])


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ab", "AB", "cd", "e"]), st.sampled_from("xyz"), st.integers(1, 4)
        )
    )
)
def test_the_vote_agrees_with_counting_by_hand_and_loses_nothing(vote, rows, mentions):
    mentions = [*mentions, ("sure", "x", 1)]
    _, voted, dropped = vote(mentions)

    tallies = defaultdict(Counter)
    for text, label, count in mentions:
        tallies[text.lower()][label] += count
    assert set(rows(voted, "text label")) == {
        (text, label)
        for text, tally in tallies.items()
        for label, count in tally.items()
        if len(text) > 1 and 2 * count > tally.total()
    }
    counted = rows(voted, "count") + rows(dropped, "count")
    assert sum(count for (count,) in counted) == sum(count for *_, count in mentions)
