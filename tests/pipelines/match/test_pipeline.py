import pyarrow.parquet as pq
import yaml

from wildtext.workflow.project import create_project


def test_it_runs_under_a_plain_runner(tmp_path, two_record_model, affiliations, run_plainly):
    create_project(tmp_path)
    pq.write_table(affiliations, tmp_path / "in.parquet")
    sources = {"match_input": str(tmp_path / "in.parquet"), "match_model": str(two_record_model)}
    (tmp_path / "conf/local/parameters.yml").write_text(yaml.safe_dump({"sources": sources}))
    matched = run_plainly(tmp_path, "match").load("matched").to_table()
    assert matched["matches"][0].as_py()[0]["id"] == "elm"
