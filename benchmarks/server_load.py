"""Load `wildtext serve`: a lone request, alone and beside the largest batch; then mixed load.

    python benchmarks/server_load.py STRINGS --model DIR [--clients 16] [--seconds 600]

The baseline is the same server's health route, which does no matching. The clients share the
machine with the server. Exits non-zero on any error, if the large batches delay a lone request by
too much, or if memory is not flat.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle
from pathlib import Path
from urllib.parse import urlencode

import psutil

from wildtext.common.tables import read_columns
from wildtext.matcher.tables.columns import affiliation_column
from wildtext.server.limits import MAX_BATCH, MAX_BODY_BYTES

LONE_REQUESTS = 300
BATCH = 10  # what OpenRefine sends at a time
FLAT_GROWTH = 0.05
MOST_P95_MS = 500

Request = tuple[str, str, str | None]


@contextmanager
def running_server(model: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [Path(sys.executable).with_name("wildtext"), "serve", "--model", model, "--port", "0"]
    with (
        tempfile.NamedTemporaryFile() as review,
        subprocess.Popen(
            [*command, "--review", review.name], stderr=subprocess.PIPE, text=True
        ) as server,
    ):
        try:
            for line in server.stderr or ():
                if line.startswith("Serving"):
                    yield int(line.split()[2].rpartition(":")[2]), psutil.Process(server.pid)
                    return
                print(line, end="", file=sys.stderr)
            sys.exit("the server did not start")
        finally:
            server.terminate()


def ror_request(text: str) -> Request:
    return "GET", "/v2/organizations?" + urlencode({"affiliation": text}), None


def mixed_requests(strings: list[str], client: int) -> Iterator[tuple[Request, int]]:
    """Four kinds of request in turn, each with its number of strings. None is sent twice."""
    for turn in count():
        start = (client * 997 + turn * BATCH) % len(strings)
        texts = [f"{text} {client}-{turn}" for text in strings[start : start + BATCH]]
        queries = {f"q{number}": {"query": text} for number, text in enumerate(texts)}
        yield [
            (ror_request(texts[0]), 1),
            (("GET", "/v2/organizations?" + urlencode({"query": texts[0][:12]}), None), 1),
            (("POST", "/match", json.dumps({"strings": texts})), len(texts)),
            (("POST", "/reconcile", urlencode({"queries": json.dumps(queries)})), len(texts)),
        ][(client + turn) % 4]


def milliseconds(connection: HTTPConnection, request: Request) -> float | None:
    """The time to a full answer, or None for any failure."""
    started = time.perf_counter()
    try:
        connection.request(*request)
        response = connection.getresponse()
        response.read()
    except (OSError, HTTPException):
        connection.close()
        return None
    return 1000 * (time.perf_counter() - started) if response.status == 200 else None


def run_client(port: int, strings: list[str], client: int, until: float) -> list[tuple]:
    outcomes = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        for request, size in mixed_requests(strings, client):
            if time.monotonic() > until:
                break
            outcomes.append((milliseconds(connection, request), size))
    return outcomes


def measure_lone(port: int, strings: list[str]) -> dict[str, float]:
    texts = strings[:: max(1, len(strings) // LONE_REQUESTS)]
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        health = [milliseconds(connection, ("GET", "/health", None)) for _ in texts]
        lone = [milliseconds(connection, ror_request(text)) for text in texts]
    answered, baseline = list(filter(None, lone)), statistics.median(filter(None, health))
    return {
        "lone_errors": len(lone) - len(answered),
        "lone_median_ms": statistics.median(answered),
        "lone_p95_ms": statistics.quantiles(answered, n=20)[-1],
        "health_median_ms": baseline,
        "lone_over_health": statistics.median(answered) / baseline,
    }


def largest_batch(strings: list[str]) -> Request:
    """As many strings as a batch may hold, each real affiliations joined up to the body's limit."""
    source, texts = cycle(strings), []
    for _ in range(MAX_BATCH):
        text = ""
        while (
            len(json.dumps(longer := f"{text}{next(source)[:200]}; "))
            < MAX_BODY_BYTES / MAX_BATCH - 3
        ):
            text = longer
        texts.append(text)
    return "POST", "/match", json.dumps({"strings": texts})


def measure_beside_batches(port: int, strings: list[str], seconds: float) -> dict[str, float]:
    """Lone requests while the largest batch is sent again and again. The last one is abandoned."""
    batch, until, lone = largest_batch(strings), time.monotonic() + seconds, []

    def send_batches() -> list[float | None]:
        took = []
        while (left := until - time.monotonic()) > 0:
            with closing(HTTPConnection("127.0.0.1", port, timeout=left)) as connection:
                took.append(milliseconds(connection, batch))
        return took[:-1]

    with (
        ThreadPoolExecutor(1) as pool,
        closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection,
    ):
        batches, texts = pool.submit(send_batches), cycle(strings)
        while time.monotonic() < until:
            lone.append(milliseconds(connection, ror_request(next(texts))))
            time.sleep(0.05)
    answered = list(filter(None, lone))
    return {
        "beside_batch_requests": len(lone),
        "beside_batch_errors": [*lone, *batches.result()].count(None),
        "beside_batch_median_ms": statistics.median(answered),
        "beside_batch_p95_ms": statistics.quantiles(answered, n=20)[-1],
    }


def measure_load(
    port: int, server: psutil.Process, strings: list[str], clients: int, seconds: float
) -> dict[str, float]:
    until, megabytes = time.monotonic() + seconds, []
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(run_client, port, strings, n, until) for n in range(clients)]
        while wait(running, timeout=seconds / 60).not_done:
            megabytes.append(server.memory_info().rss / 1e6)
    outcomes = [outcome for client in running for outcome in client.result()]
    times = [took for took, _ in outcomes if took is not None]
    # The first quarter is left out: the index's pages are still being read from disk.
    quarter = len(megabytes) // 4
    return {
        "requests": len(outcomes),
        "errors": len(outcomes) - len(times),
        "strings_per_second": sum(size for took, size in outcomes if took) / seconds,
        "load_median_ms": statistics.median(times),
        "load_p95_ms": statistics.quantiles(times, n=20)[-1],
        "memory_second_quarter_mb": statistics.median(megabytes[quarter : 2 * quarter]),
        "memory_last_quarter_mb": statistics.median(megabytes[-quarter:]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strings", type=Path, help="a table of affiliations")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=600, help="how long the mixed load lasts")
    parser.add_argument("--batch-seconds", type=float, default=30, help="and the large batches")
    arguments = parser.parse_args()
    strings = read_columns(arguments.strings, affiliation_column(None))["text"].to_pylist()
    with running_server(arguments.model) as (port, server):
        figures = measure_lone(port, strings)
        figures |= measure_beside_batches(port, strings, arguments.batch_seconds)
        figures |= measure_load(port, server, strings, arguments.clients, arguments.seconds)
    print("measure,value")
    for name, value in figures.items():
        print(f"{name},{round(value, 1)}")
    growth = figures["memory_last_quarter_mb"] / figures["memory_second_quarter_mb"] - 1
    if any(value for name, value in figures.items() if name.endswith("errors")):
        sys.exit("there were errors")
    if figures["beside_batch_p95_ms"] > MOST_P95_MS:
        sys.exit("the large batches delayed lone requests")
    if growth > FLAT_GROWTH:
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
