import hashlib
import io
import json
import sys
import threading
import zipfile
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import requests

from wildtext.cli.app import main
from wildtext.registry.shapes import new_record

ROR = "https://ror.org/"
ALDER, BIRCH, CLINIC, OLD = (f"{ROR}0aaaaa{name}" for name in ("a01", "b02", "c03", "d04"))
OSLO = {"name": "Oslo", "country_code": "NO", "country_name": "Norway"}
LYON = {"name": "Lyon", "country_code": "FR", "country_name": "France"}
RECORDS = [
    new_record(ALDER, "Alderbrook University", place=OSLO),
    new_record(BIRCH, "École Supérieure de Birchmont", place=LYON),
    new_record(
        CLINIC, "Quillfeather Heart Hospital", place=OSLO, relationships=[("parent", ALDER, "")]
    ),
    new_record(
        OLD,
        "Wrenfield Polytechnic Institute",
        place=LYON,
        status="inactive",
        relationships=[("successor", BIRCH, "")],
    ),
]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def ids(self):
        return [[match["id"] for match in record["matches"]] for record in self.records]

    def failed_with(self, cause):
        (line,) = self.err.splitlines()
        return self.status != 0 and not self.out and line.startswith("error: ") and cause in line


@pytest.fixture
def wildtext(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder, with an empty home and no way to the default hosts."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WILDTEXT_MODEL", str(tmp_path / "default"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr("requests.Session.send", _only_loopback)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run


def _only_loopback(session, request, send=requests.Session.send, **options):
    assert request.url.startswith("http://127.0.0.1:"), request.url
    return send(session, request, **options)


@pytest.fixture(scope="session")
def ids():
    return SimpleNamespace(alder=ALDER, birch=BIRCH, clinic=CLINIC, old=OLD)


@pytest.fixture(scope="session")
def ror_dump():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("v2.1-2026-01-15-ror-data.json", json.dumps(RECORDS))
    return file.getvalue()


@pytest.fixture(scope="session")
def model(tmp_path_factory, ror_dump):
    folder = tmp_path_factory.mktemp("matcher")
    (folder / "ror.zip").write_bytes(ror_dump)
    with pytest.raises(SystemExit, match="0"):
        main(["index", str(folder / "ror.zip"), "--out", str(folder / "model")])
    return folder / "model"


class _Scripted(BaseHTTPRequestHandler):
    """Gives each path's answers in turn, and then the last one again."""

    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.answers.get(self.path, [(404, {}, b"")])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        if self.headers["User-Agent"].startswith("python"):
            status, headers, body = 403, {}, b""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, ror_dump):
    """A local server that answers for ROR's dump as Zenodo does, and for whatever is added."""
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Scripted)
    server.url = f"http://127.0.0.1:{server.server_port}"
    name = "v2.1-2026-01-15-ror-data.zip"
    server.dump_path = f"/api/records/18260365/files/{name}/content"
    file = {
        "key": name,
        "size": len(ror_dump),
        "checksum": f"md5:{hashlib.md5(ror_dump).hexdigest()}",
        "links": {"self": f"https://zenodo.org{server.dump_path}"},
    }
    server.requests = []
    server.answers = {
        "/api/records/6347574": [(302, {"Location": "/api/records/18260365"}, b"")],
        "/api/records/18260365": [(200, {}, json.dumps({"files": [file]}).encode())],
        server.dump_path: [(200, {}, ror_dump)],
    }
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
