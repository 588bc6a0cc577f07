import importlib
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from wildtext.common import fingerprint
from wildtext.common.errors import WildtextError
from wildtext.common.training.checkpoints import FILE_NAME, Checkpoints
from wildtext.common.training.loop import train


def run(toy, dropout=0.0, checkpoints=None, fatal_epoch=None, **changes):
    """Train a toy; return it, its history and the epochs that this call finished."""
    model, epochs = toy.Toy(dropout), []

    def after_epoch(epoch):
        assert not model.training and not torch.is_grad_enabled()
        if epoch == fatal_epoch:
            raise KeyboardInterrupt
        model.epochs_seen += 1
        epochs.append(epoch)

    schedule = toy.SCHEDULE.model_copy(update=changes)
    history = train(
        model, toy.Remainders(), schedule, checkpoints=checkpoints, after_epoch=after_epoch
    )
    return model.cpu(), history, epochs


def interrupt(toy, checkpoints, dropout=0.0):
    with pytest.raises(KeyboardInterrupt):
        run(toy, dropout, checkpoints, fatal_epoch=2)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_it_learns(toy, precision):
    model, history, epochs = run(toy, precision=precision)
    assert model({"rows": torch.arange(toy.ROWS)}) < 0.3 < history.losses[0][1]
    assert (history.steps, epochs) == (30, [0, 1, 2, 3, 4, 5])


def test_steps_replace_epochs(toy):
    _, history, epochs = run(toy, steps=12)
    assert (history.steps, epochs) == (12, [0, 1])


def test_stopping_early_keeps_the_rates_of_the_whole_schedule(toy):
    assert run(toy, stop_after=7)[1].losses == run(toy)[1].losses[:7]


def test_accumulated_batches_equal_one_large_batch(toy):
    accumulated, _, _ = run(toy, batch_size=16, accumulation=5, precision="fp32")
    large, _, _ = run(toy, batch_size=80, precision="fp32")
    torch.testing.assert_close(accumulated.state_dict(), large.state_dict(), atol=1e-4, rtol=0)


def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(toy, tmp_path):
    unbroken, expected, _ = run(toy, dropout=0.3)
    interrupt(toy, Checkpoints(tmp_path), dropout=0.3)
    (tmp_path / f".draft-0-{FILE_NAME}").write_bytes(b"half a save")
    resumed, history, epochs = run(toy, 0.3, Checkpoints(tmp_path))
    assert epochs == [2, 3, 4, 5]
    assert history.losses == expected.losses
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("identity", "changes"), [("new", {}), ("old", {"learning_rate": 0.01})])
def test_a_checkpoint_of_other_data_or_settings_is_not_resumed(toy, tmp_path, identity, changes):
    interrupt(toy, Checkpoints(tmp_path, "old"))
    _, _, epochs = run(toy, checkpoints=Checkpoints(tmp_path, identity), **changes)
    assert epochs[0] == 0


def test_a_checkpoint_of_other_code_is_not_resumed(toy, tmp_path, monkeypatch):
    source = Path(toy.__file__).read_text(encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)

    def edited(old, new):
        (tmp_path / "edited_toy.py").write_text(source.replace(old, new), encoding="utf-8")
        monkeypatch.delitem(sys.modules, "edited_toy", raising=False)
        fingerprint._read_module.cache_clear()  # as in a new process
        return importlib.import_module("edited_toy")

    for old, new, first_epoch in [("the last batch", "it", 2), ("return nn.", "return -nn.", 0)]:
        interrupt(edited("", ""), Checkpoints(tmp_path))
        assert run(edited(old, new), checkpoints=Checkpoints(tmp_path))[2][0] == first_epoch


def test_a_damaged_checkpoint_is_reported_and_passed_over(toy, tmp_path, caplog):
    interrupt(toy, Checkpoints(tmp_path))
    path = tmp_path / FILE_NAME
    path.write_bytes(path.read_bytes()[:-100])
    _, _, epochs = run(toy, checkpoints=Checkpoints(tmp_path))
    assert epochs[0] == 0
    assert "is damaged" in caplog.text


def test_a_submodule_can_have_its_own_rate(toy):
    model, _, _ = run(toy, learning_rates={"head": 1e-12})
    start = toy.Toy()
    assert torch.allclose(model.head.weight, start.head.weight)
    assert not torch.allclose(model.table.weight, start.table.weight)


def test_a_misspelt_submodule_is_refused(toy):
    with pytest.raises(WildtextError, match="names haed"):
        run(toy, learning_rates={"haed": 0.1})


def test_a_diverging_run_stops_and_says_why(toy):
    with pytest.raises(WildtextError, match="lower the learning rate"):
        run(toy, learning_rate=1e30)


def test_two_processes_survive_a_kill_and_learn_as_one_does(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def launch(fatal_epoch):
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        command = [*torchrun, *loopback, toy.__file__, tmp_path, str(fatal_epoch)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    killed = launch(fatal_epoch=3)
    assert killed.returncode != 0
    assert (tmp_path / FILE_NAME).exists(), killed.stderr
    resumed = launch(fatal_epoch=-1)
    assert resumed.stdout.splitlines() == ["epoch 3", "epoch 4", "epoch 5"], resumed.stderr
    alone, _, _ = run(toy, precision="fp32")
    together = load_file(tmp_path / "weights.safetensors")
    torch.testing.assert_close(together, dict(alone.state_dict()), atol=1e-4, rtol=0)
