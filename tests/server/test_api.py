import json
from urllib.parse import quote

import pytest


def ror(client, affiliation, flags=""):
    return client.get(f"/v2/organizations?affiliation={quote(affiliation)}{flags}").json()


def reconcile(client, **queries):
    answer = client.post("/reconcile", data={"queries": json.dumps(queries)}).json()
    return {key: value["result"] for key, value in answer.items()}


def test_match_answers_each_string_in_order_and_passes_options_on(client, matcher):
    body = {"strings": ["alder", None, "x", "x" * 50_000], "add_parents": True}
    results = client.post("/match", json=body).json()["results"]
    assert [result["status"] for result in results] == ["matched", "empty", "none", "too_long"]
    assert results[0] == matcher._result("alder").to_dict()
    assert matcher.calls[-1][1] == {"add_parents": True, "corrections": {}}


@pytest.mark.parametrize("path", ["/organizations", "/v2/organizations"])
@pytest.mark.parametrize("flag", ["", "&single_search", "&multisearch"])
def test_ror_clients_get_rors_shape(client, records, path, flag):
    item = {
        "substring": "alder",
        "score": 0.999,
        "matching_type": "SINGLE SEARCH",
        "chosen": True,
        "organization": records["alder"],
    }
    answer = client.get(f"{path}?affiliation=at%20alder{flag}").json()
    assert answer == {"number_of_results": 1, "items": [item]}


def test_at_most_one_item_is_chosen_and_only_a_sure_one(client):
    assert [item["chosen"] for item in ror(client, "alder birch")["items"]] == [True, False]
    assert [item["chosen"] for item in ror(client, "alder?")["items"]] == [False, False]
    assert ror(client, "") == {"number_of_results": 0, "items": []}


@pytest.mark.parametrize(
    ("flag", "count"),
    [("", 0), ("&all_status", 1), ("&all_status=True", 1), ("&all_status=false", 0)],
)
def test_closed_institutions_need_all_status(client, flag, count):
    assert ror(client, "closed", flag)["number_of_results"] == count


@pytest.mark.parametrize("id", ["ror.org/0aaaaaa01", "https%3A%2F%2Fror.org%2F0aaaaaa01"])
def test_a_record_is_served_by_its_id(client, records, id):
    assert client.get(f"/v2/organizations/{id}").json() == records["alder"]


def test_every_link_of_the_manifest_works_from_another_origin(client, records):
    answer = client.get("/reconcile", headers={"Origin": "http://127.0.0.1:3333"})
    manifest, id = answer.json(), records["alder"]["id"]
    assert answer.headers["access-control-allow-origin"] == "http://127.0.0.1:3333"
    assert manifest["versions"] == ["0.2"]
    assert "127.0.0.1" not in manifest["identifierSpace"]
    assert {"name", "identifierSpace", "schemaSpace", "defaultTypes"} <= set(manifest)

    def visit(kind):
        return client.get(manifest[kind]["url"].replace("{{id}}", quote(id, safe="")))

    def suggested(kind, **query):
        service = manifest["suggest"][kind]
        answer = client.get(service["service_url"] + service["service_path"], params=query)
        return [entry["id"] for entry in answer.json()["result"]]

    assert "Oslo, Norway" in visit("preview").text
    assert visit("view").headers["location"] == id
    assert suggested("entity", prefix="Ald") == suggested("entity", prefix=id) == [id]
    assert suggested("entity", prefix="Physics, alder") == [id]
    assert suggested("entity", prefix="Ald", cursor=1) == []
    assert suggested("property", prefix="Cou") == ["country"]


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]:8000", "LOCALHOST.", "ror.example"])
def test_loopback_and_named_hosts_are_answered(client, host):
    assert client.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "[", ""])
@pytest.mark.parametrize("path", ["/", "/health", "/v2/organizations?affiliation=alder"])
def test_any_other_host_is_refused(client, host, path):
    answer = client.get(path, headers={"Host": host})
    assert answer.status_code == 400 and "--allow-host" in answer.json()["errors"][0]


def test_a_preflight_is_allowed(client):
    headers = {"Origin": "http://127.0.0.1:3333", "Access-Control-Request-Method": "POST"}
    assert client.options("/reconcile", headers=headers).status_code == 200


def test_reconcile_marks_a_match_only_when_one_institution_is_sure(client, records):
    answer = reconcile(
        client,
        sure={"query": "alder", "type": "organization", "type_strict": "should"},
        unsure={"query": "alder?"},
        two={"query": "alder birch"},
        limited={"query": "alder?", "limit": 1},
        by_id={"query": records["birch"]["id"]},
        nothing={"query": 5},
    )
    assert {key: [c["match"] for c in found] for key, found in answer.items()} == {
        "sure": [True],
        "unsure": [False, False],
        "two": [False, False],
        "limited": [False],
        "by_id": [True],
        "nothing": [],
    }
    assert answer["sure"][0] == {
        "id": records["alder"]["id"],
        "name": "Alder University",
        "description": "Oslo, Norway",
        "type": [{"id": "organization", "name": "Organization"}],
        "score": 99.9,
        "match": True,
    }


def test_properties_join_the_query_and_get_works_too(client, matcher):
    country = {"pid": "country", "v": [{"id": "Q20", "name": "Norway"}]}
    queries = {"q": {"query": "alder", "properties": [{"pid": "city", "v": "Oslo"}, country]}}
    assert client.get("/reconcile", params={"queries": json.dumps(queries)}).json()["q"]["result"]
    assert matcher.calls[-1][0] == ["alder, Oslo, Norway"]


def test_markup_in_a_registry_is_text_in_the_preview(client):
    card = client.get("/reconcile/view", params={"id": "unit/7"}).text
    assert "&lt;img" in card and "<img" not in card


def test_the_docs_list_each_route_of_the_openapi_file(client):
    paths, page = client.get("/openapi.json").json()["paths"], client.get("/docs").text
    assert {"/match", "/health", "/v2/organizations", "/reconcile"} <= set(paths)
    assert all(path in page for path in paths)
    assert "min_confidence" in page and "https://" not in page


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost.example", "null"])
def test_a_page_from_elsewhere_may_not_read_the_registry(client, origin):
    answer = client.get("/reconcile/suggest/entity?prefix=Ald", headers={"Origin": origin})
    assert "access-control-allow-origin" not in answer.headers
