import pytest

from wildtext.papers.countries import address_countries


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("Shed, Shatin, Hong Kong, Peoples R China.", "CN"),
        ("Shed, Bloomington, IN 47406 USA.", "US"),
        ("SHED,BOSTON,MA 02115", "US"),
        ("Shed, Santa Fe, New Mexico", "US"),
        ("Shed, Albany, N.Y., U.S.A.", "US"),
        ("Shed, Armidale, New South Wales", "AU"),
        ("Shed, Belfast, North Ireland", "GB"),
        ("Shed, Bath, UK BA2 7AY", "GB"),
        ("Shed, Pune 411001, India, 020-555. ann@example.org", "IN"),
        ("Shed, GE-0179 Tbilisi, Georgia", "GE"),
        ("Shed, Atlanta, Georgia 30322", "US"),
        ("Shed, Taipei, Taiwan, China", "TW"),
        ("Shed, Bonn, Deutschland", "DE"),
        ("Shed, Goroka, Papua N Guinea", "PG"),
        ("Shed, Windhoek, Namibia; Hut; Barn, Lyon, France", "NA|FR"),
        ("Shed, University of Victoria", ""),
        ("Shed, Lebanon, NH", ""),
    ],
)
def test_the_country_that_an_address_prints(address, expected):
    assert address_countries(address) == expected
