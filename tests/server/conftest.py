import csv
import socket
import threading
from contextlib import contextmanager

import httpx
import pytest

from wildtext import Match, Matcher, Result
from wildtext.matcher.matcher import MAX_CHARACTERS
from wildtext.matcher.text.inputs import correction_key
from wildtext.products.review.decisions import Review
from wildtext.products.review.suspects import read_audited
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record
from wildtext.server.app import create_app
from wildtext.server.review.products import create_app as product_app
from wildtext.server.web import create_server

AUDITED_COLUMNS = (
    "sku title category row suspicion flagged suggested_label product_key product_title "
    "judged_label similar_products read_with suggestion_confidence"
)
OSLO = {"name": "Oslo", "country_code": "NO", "country_name": "Norway"}
RECORDS = {
    "alder": new_record("https://ror.org/0aaaaaa01", "Alder University", place=OSLO),
    "birch": new_record("https://ror.org/0aaaaab02", "Birch Institute"),
    "closed": new_record("https://ror.org/0aaaaac03", "Closed College", status="inactive"),
    "marked": new_record("unit/7", "<img src=x onerror=alert(1)> Lab"),
}


class ScriptedMatcher:
    """Sure of each record whose key is a word of the string, and unsure if a "?" follows it.

    Look-ups and corrections are a real matcher's.
    """

    def __init__(self):
        self._real = Matcher.build(registry_table(RECORDS.values()))
        self.calls = []
        self.free = threading.Event()
        self.free.set()

    def match(self, strings, **options):
        strings = list(strings)
        self.calls.append((strings, options))
        assert self.free.wait(30)
        if "fault" in strings:
            raise ValueError("a fault in the matcher")
        corrections = options.get("corrections") or {}
        corrected = set(map(correction_key, corrections))
        return [
            self._real.match([text], corrections=corrections)[0]
            if correction_key(text) in corrected
            else self._result(text)
            for text in strings
        ]

    def __getattr__(self, name):
        return getattr(self._real, name)

    def suggest(self, prefix, limit):
        return [self._match(key, 1.0) for key in RECORDS if key.startswith(prefix.lower())][:limit]

    def _result(self, text):
        if not text.strip() or len(text) > MAX_CHARACTERS:
            return Result(text, "too_long" if text.strip() else "empty")
        words = text.lower().replace(",", " ").split()
        sure = [self._match(word, 0.999) for word in words if word in RECORDS]
        unsure = [self._match(word[:-1], 0.51) for word in words if word[:-1] in RECORDS]
        runners_up = (self._match("birch", 0.3),) if unsure else ()
        return Result(text, "matched" if sure or unsure else "none", (*sure, *unsure), runners_up)

    def _match(self, key, confidence):
        record = RECORDS[key]
        return Match(record["id"], record["names"][0]["value"], "NO", confidence, key)


@pytest.fixture(scope="session")
def records():
    return RECORDS


@pytest.fixture(scope="session")
def matcher():
    return ScriptedMatcher()


@contextmanager
def running(app, port=0):
    server = create_server(app)
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def serve():
    """Run an application for the length of a `with` block, which gets its address."""
    return running


@pytest.fixture(scope="session")
def url(matcher, tmp_path_factory):
    kept = tmp_path_factory.mktemp("review") / "decisions.csv"
    with running(create_app(matcher, kept, hosts=["https://Ror.Example:443"])) as url:
        yield url


@pytest.fixture
def page(browser):
    """A tab. It and any beside it may neither raise an error nor load from another machine."""
    window, requests, errors = browser.new_context(viewport={"width": 800, "height": 500}), [], []
    window.on("request", lambda request: requests.append(request.url))
    window.on("weberror", lambda error: errors.append(error.error))
    yield window.new_page()
    window.close()
    assert errors == []
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in requests)


@pytest.fixture(scope="session")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def start_shop(tmp_path):
    """Serve the product page on an audit of (title, categories, judged, suggested, suspicion).

    The suggestion's confidence may follow.
    """

    def start(products, decisions="decisions.csv"):
        with (tmp_path / "audited.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(AUDITED_COLUMNS.split())
            for row, (title, listed, judged, suggested, suspicion, *sure) in enumerate(products, 1):
                found = [suspicion, suspicion > 0.5, suggested, f"S{row}", title, judged]
                evidence = ["Steel Kettle [Kettles]", "--text title --label category"]
                writer.writerow([f"S{row}", title, listed, row, *found, *evidence, sum(sure)])
        review = Review(tmp_path / "audited.csv", tmp_path / decisions)
        return running(product_app(read_audited(tmp_path / "audited.csv"), "audited.csv", review))

    return start
