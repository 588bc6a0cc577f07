"""ROR's routes over a real matcher."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from wildtext import Matcher
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record
from wildtext.server.app import create_app

NORWAY = {"name": "Oslo", "country_code": "NO", "country_name": "Norway"}
NORWAY |= {"continent_code": "EU", "continent_name": "Europe"}
KOREA = {"name": "Seoul", "country_code": "KR", "country_name": "Korea, Republic of"}
GRID = [{"type": "grid", "all": ["grid.77777.1"], "preferred": "grid.77777.1"}]
ELM, OLD = "https://ror.org/0aaaaaa01", "https://ror.org/0aaaaab02"
RECORDS = [
    new_record(ELM, "Elmsworth University", place=NORWAY, types=["education"], external_ids=GRID),
    new_record(OLD, "Elmsworth Technical College", place=NORWAY, status="inactive"),
    *(
        new_record(f"clinic-{n}", f"Oakhaven Clinic {n}", place=KOREA, types=["healthcare"])
        for n in range(25)
    ),
]


@pytest.fixture(scope="module")
def real():
    return Matcher.build(registry_table(RECORDS))


@pytest.fixture(scope="module")
def client(real, serve, tmp_path_factory):
    app = create_app(real, tmp_path_factory.mktemp("review") / "kept", {"The old college": [OLD]})
    with serve(app) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def search(client, **parameters):
    return client.get("/v2/organizations", params=parameters).json()


def ids(answer):
    return [item["id"] for item in answer["items"]]


def test_a_query_is_answered_with_plain_records_as_dspace_and_ojs_expect(client):
    answer = search(client, query="Elmsw")
    assert isinstance(answer.pop("time_taken"), int)
    assert answer == {
        "number_of_results": 1,
        "items": [RECORDS[0]],
        "meta": {
            "types": [{"id": "education", "title": "education", "count": 1}],
            "countries": [{"id": "no", "title": "Norway", "count": 1}],
            "continents": [{"id": "eu", "title": "Europe", "count": 1}],
            "statuses": [{"id": "active", "title": "active", "count": 1}],
        },
    }


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"query": '"Elmsworth University"'}, [ELM]),
        ({"query": r"Dept\. of Physics\, Elmsworth University"}, [ELM]),
        ({"query": '"grid.77777.1"'}, [ELM]),
        ({"query": "ror.org/0aaaaab02"}, [OLD]),
        ({"query": "Elmsw*", "all_status": ""}, [ELM, OLD]),
        ({"query": "Elmsw", "filter": "status:inactive"}, [OLD]),
        ({"query": "Oakhaven", "filter": "country.country_code:NO"}, []),
        ({"filter": "types:Education,types:funder,country.country_code:no"}, [ELM]),
        ({"filter": "locations.geonames_details.continent_name:Europe"}, [ELM]),
        ({"query": ""}, []),
        ({"query": "Elmsw", "format": "json"}, [ELM]),
        ({"query.name": "Elmsw"}, [ELM]),
        ({"query.names": "Elmsw"}, [ELM]),
    ],
)
def test_queries_and_filters(client, parameters, expected):
    assert ids(search(client, **parameters)) == expected


def test_results_are_counted_whole_and_come_twenty_to_a_page(client):
    asked = {"query": "oakhaven", "filter": "country.country_name:Korea, Republic of"}
    pages = [search(client, **asked, page=page) for page in (1, 2, 3)]
    assert [(p["number_of_results"], len(p["items"])) for p in pages] == [
        (25, 20),
        (25, 5),
        (25, 0),
    ]
    assert len({*ids(pages[0]), *ids(pages[1])}) == 25


def test_a_correction_wins_though_its_record_is_inactive(client):
    (item,) = search(client, affiliation="the OLD  college")["items"]
    assert (item["organization"]["id"], item["chosen"]) == (OLD, True)


def test_simultaneous_requests_get_what_the_matcher_gives_each_alone(client, real):
    odd = ["\0", "x " * 2500]
    batches = [[f"Room {n}, Elmsworth University" for n in range(300)], *([text] for text in odd)]
    batches += [[f"Oakhaven Clinic {n}, Seoul"] for n in range(6)]
    with ThreadPoolExecutor(len(batches)) as pool:
        answers = list(pool.map(lambda b: client.post("/match", json={"strings": b}), batches))
    for batch, answer in zip(batches, answers, strict=True):
        assert answer.json()["results"] == [result.to_dict() for result in real.match(batch)]
