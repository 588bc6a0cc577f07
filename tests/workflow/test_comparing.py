import pytest
from mlflow import MlflowClient

from wildtext.common.errors import WildtextError
from wildtext.workflow.tracking.comparing import compare_runs, find_run


def test_two_runs_are_found_and_only_their_differences_shown(toy):
    toy.run()
    toy.run(pipeline_names=["baselines"])
    toy.run(params={"rules": {"min_letters": 3}})
    client = MlflowClient()
    first, second = find_run(client, "previous"), find_run(client, "last")
    for name in ("lotinsts", second.info.run_id[:8], second.data.tags["version"]):
        assert find_run(client, name).info.run_id == second.info.run_id
    with pytest.raises(
        WildtextError, match=f"no run xyz; the latest are: {second.info.run_id[:8]}"
    ):
        find_run(client, "xyz")

    lines = [line.split() for line in compare_runs(client, first, second).splitlines()]
    assert first.info.run_name == "lotinsts"
    assert ["rules.min_letters", "2", "3"] in lines
    assert ["toy.word.overall.known", "3", "2", "-1"] in lines
    assert not [line for line in lines if line[:1] == ["seed"]]
