from hypothesis import given, settings
from hypothesis import strategies as st

from wildtext.corpus import filtering, voting
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.losses import count_losses

RULES = CleaningRules(max_words=3, drop={"emails": "@"})
TEXTS = ["elm u", "Elm U", "ELM  U", "elm u, nj", "oak", "Oak", "7", "a b c d", "me@elm.edu"]


def account(engine, mentions):
    cleaned = voting.clean(engine, "cleaned", mentions, RULES)
    votes = voting.confidence_scores(engine, cleaned)
    voted = voting.majority_vote(engine, votes, voting.Voting())
    dropped = voting.dropped_strings(engine, cleaned, votes, voting.Voting())
    components = filtering.find_components(engine, voted, filtering.Filtering(), 0)
    kept = sum(components.to_table()["kept"].to_pylist())
    return count_losses(engine, cleaned, dropped, components).set_index("rule"), kept


def test_a_string_with_several_labels_is_counted_once(engine, stored):
    rows = [(text, "elm", 5) for text in TEXTS] + [("elm u", "oak", 1), ("oak", "oak", 10)]
    rows += [("7", "oak", 1), ("me@elm.edu", "oak", 1)]
    losses, kept = account(engine, stored("text id count", rows))
    assert losses["strings"].to_dict() == {
        "emails": 1,
        "max_words": 1,
        "min_letters": 1,
        "same_spelling": 3,
        "no_majority": 1,
        "near_copy": 1,
    }
    assert kept == 1
    assert "“ELM  U” → “elm u”" in losses.loc["same_spelling", "examples"].splitlines()
    assert "cleaning.drop.emails" in losses.loc["emails", "reason"]


@settings(max_examples=10)
@given(st.dictionaries(st.tuples(st.sampled_from(TEXTS), st.sampled_from("ab")), st.integers(1, 2)))
def test_the_losses_and_the_corpus_add_up_to_what_was_ingested(new_engine, stored, counts):
    rows = [(*key, count) for key, count in counts.items()] + [("ash", "c", 1)]
    losses, kept = account(new_engine(), stored("text id count", rows))
    assert losses["strings"].sum() + kept == len({text for text, _, _ in rows})
