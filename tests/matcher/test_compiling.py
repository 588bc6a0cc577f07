import psutil
import pytest

from wildtext.matcher.model import compiling


def test_a_failed_build_leaves_no_compiler_running(monkeypatch):
    monkeypatch.setattr(compiling, "cores", lambda: 2)
    monkeypatch.setattr(compiling, "uncompiled", lambda packages: 1)
    before = set(psutil.Process().children())
    with pytest.raises(KeyError), compiling.compiling_meanwhile():
        [compiler] = set(psutil.Process().children()) - before
        raise KeyError
    assert not compiler.is_running()
