import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from wildtext.server import limits


def upload(content):
    return json.dumps({"files": [["a.txt", len(content)]]}).encode() + b"\n" + content


TOO_MANY = range(limits.MAX_BATCH + 1)
MANY_STRINGS = b"".join(b"a %d\n" % number for number in range(limits.MAX_PAGE_STRINGS + 1))
REFUSED = {
    "not JSON": ("POST", "/match", b"{", 422),
    "not UTF-8": ("POST", "/match", b'{"strings": ["\xff"]}', 422),
    "half a character": ("POST", "/match", rb'{"strings": ["\ud800"]}', 422),
    "deep nesting": ("POST", "/match", b'{"strings":' + b"[" * 100_000, 422),
    "a number for a string": ("POST", "/match", b'{"strings": [1]}', 422),
    "a million numbers": ("POST", "/match", b'{"strings": [' + b"1," * 10**6 + b"1]}", 422),
    "unknown option": ("POST", "/match", b'{"strings": [], "parents": true}', 422),
    "confidence in per cent": ("POST", "/match", b'{"strings": [], "min_confidence": 90}', 422),
    "long batch": ("POST", "/match", json.dumps({"strings": ["a" for _ in TOO_MANY]}), 413),
    "large body": ("POST", "/match", b" " * (limits.MAX_BODY_BYTES + 1), 413),
    "no form field": ("POST", "/reconcile", b"a=1", 400),
    "binary form": ("POST", "/reconcile", b"\xff", 400),
    "a list of queries": ("POST", "/reconcile", b"queries=[1]", 422),
    "many queries": ("POST", "/reconcile", "queries=" + json.dumps({n: {} for n in TOO_MANY}), 413),
    "advanced query": ("GET", "/v2/organizations?query.advanced=a", None, 400),
    "unknown filter": ("GET", "/v2/organizations?query=a&filter=city:Oslo", None, 400),
    "page zero": ("GET", "/v2/organizations?query=a&page=0", None, 400),
    "another registry's page": ("GET", "/page/decisions?source=other", None, 409),
    "long affiliation": ("GET", "/organizations?affiliation=" + "a" * 12_000, None, 400),
    "unknown record": ("GET", "/v2/organizations/nobody", None, 404),
    "bad cursor": ("GET", "/reconcile/suggest/entity?cursor=-1", None, 422),
    "not a table": ("POST", "/page/strings", upload(b"%PDF-1.7"), 400),
    "long table": ("POST", "/page/strings", upload(gzip.compress(MANY_STRINGS)), 413),
    "unknown route": ("GET", "/nowhere", None, 404),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_request_gets_a_reason_and_the_next_one_an_answer(client, case):
    method, path, body, status = REFUSED[case]
    answer = client.request(method, path, content=body)
    assert (answer.status_code, len(answer.json()["errors"])) == (status, 1)
    assert client.get("/organizations?affiliation=alder").json()["number_of_results"] == 1


def test_a_body_without_a_declared_length_is_bounded_too(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 1000)
    assert client.post("/match", content=iter([b" " * 600] * 2)).status_code == 413


def test_a_stalled_body_gives_up_its_place(client, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as stalled:
        stalled.sendall(b"POST /match HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("sign", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "http://a.example"}])
@pytest.mark.parametrize("route", ["strings", "answers", "action", "result", "corrections"])
def test_other_sites_cannot_use_the_pages_routes(client, route, sign):
    answer = client.post(f"/page/{route}", content=b"a", headers=sign)
    assert answer.status_code == 403


def test_a_failure_is_answered_in_the_shape_of_a_refusal(client):
    answer = client.post("/match", json={"strings": ["fault"]})
    assert (answer.status_code, len(answer.json()["errors"])) == (500, 1)
    assert client.post("/match", json={"strings": ["alder"]}).status_code == 200


def test_a_batch_stops_when_its_client_leaves(client, matcher):
    body = json.dumps({"strings": [f"{number} " * 1000 for number in range(100, 600)]}).encode()
    head = f"POST /match HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    matcher.calls.clear()
    matcher.free.clear()
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as leaving:
        leaving.sendall(head.encode() + body)
        while not matcher.calls:
            client.get("/health")
    client.get("/health")
    matcher.free.set()
    client.post("/match", json={"strings": ["x" * 4000] * 20})
    assert len(matcher.calls) < 25


def test_waiting_requests_share_a_call_and_one_too_many_gets_503(client, matcher, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 4)
    matcher.calls.clear()
    matcher.free.clear()
    texts = [f"string {number}" for number in range(5)]
    with ThreadPoolExecutor(5) as pool:
        try:
            sent = [pool.submit(client.post, "/match", json={"strings": [text]}) for text in texts]
            (refused,), _ = wait(sent, return_when="FIRST_COMPLETED")
            assert client.get("/health").json()["status"] == "ok"
        finally:
            matcher.free.set()
    assert (refused.result().status_code, refused.result().headers["retry-after"]) == (503, "1")
    for text, request in zip(texts, sent, strict=True):
        assert request is refused or request.result().json()["results"][0]["text"] == text
    assert len(matcher.calls) < 4
