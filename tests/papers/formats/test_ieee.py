def test_lists_out_of_step_keep_every_address_and_tie_none(read):
    text = 'Document Title,Authors,Author Affiliations\nA,"R. Roe; J. Doe","Univ A; Lab B; NA"\n'
    assert read(text).ties == [{None: ["Univ A", "Lab B"]}]


def test_an_entitys_semicolon_separates_nothing(read):
    text = 'Document Title,Authors,Author Affiliations\nA,"R. Roe; J. Doe","NA; AT&amp;T Labs"\n'
    assert read(text).ties == [{2: ["AT&T Labs"]}]


def test_a_row_of_totals_is_no_paper(sample, read):
    found = read(sample("ieee.csv") + "Total,,,\n")
    assert (len(found.papers), len(found.damage)) == (5, 1)
