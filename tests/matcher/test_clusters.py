def test_unknown_institutions_are_grouped_and_named_largest_first(matcher):
    nethercombe = [
        "Department of Physics, Nethercombe University, Bristol, UK",
        "Nethercombe University, Bristol",
        "Nethercombe University, Bristol",
        "School of Law, Nethercombe Univ., Bristol BS8, United Kingdom",
    ]
    ilvaro = [
        "Cardiology Unit, Ilvaro General Hospital, Turin, Italy",
        "Ilvaro General Hospital, Torino",
    ]
    others = ["Department of Physics", "Dept. of Physics", "Zentrovia Ltd, Bristol, UK", "?"]
    clusters = matcher.cluster([*ilvaro, *others, *nethercombe, "Kirano University", ""])

    assert [(cluster.name, cluster.size) for cluster in clusters[:2]] == [
        ("Nethercombe University", 4),
        ("Ilvaro General Hospital", 2),
    ]
    assert set(clusters[0].strings) == set(nethercombe)
    assert sorted(cluster.strings for cluster in clusters[2:]) == sorted((text,) for text in others)


def test_the_order_of_the_strings_does_not_matter(matcher):
    texts = [
        f"{unit}, {name} College, Leeds" for unit in ("Art", "Law") for name in ("Oxlow", "Pyre")
    ]
    assert matcher.cluster(texts) == matcher.cluster(texts[::-1])


def test_nothing_to_cluster(matcher):
    assert matcher.cluster(["Kirano University", ""]) == []
    assert [cluster.size for cluster in matcher.cluster(["..."])] == [1]


def test_over_a_thousand_near_copies_are_one_group(matcher):
    texts = [f"Kelpora Analytics Ltd, Suite {number}, Hobart" for number in range(1200)]
    assert [cluster.size for cluster in matcher.cluster(texts)] == [1200]
