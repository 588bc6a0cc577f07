"""The time and peak memory of a command, with all the processes that it starts."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(command: Sequence[str], folder: Path | None = None) -> Usage:
    """Memory is the largest sum of resident sets seen, at five looks a second."""
    start = time.perf_counter()
    command_process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    process = psutil.Process(command_process.pid)
    peak, cpu_seconds = 0, {}
    while command_process.poll() is None:
        resident = 0
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                resident += member.memory_info().rss
                cpu_seconds[member.pid] = sum(member.cpu_times()[:2])
        peak = max(peak, resident)
        with suppress(subprocess.TimeoutExpired):
            command_process.wait(0.2)
    if command_process.returncode:
        raise subprocess.CalledProcessError(command_process.returncode, command)
    return Usage(time.perf_counter() - start, sum(cpu_seconds.values()), peak / 1e9)
