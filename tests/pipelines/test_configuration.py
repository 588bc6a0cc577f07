"""The real conf/ against the real graph, without running a node."""

import tarfile
from pathlib import Path
from typing import get_type_hints

import pytest
from kedro.framework.project import configure_project, pipelines, settings
from kedro.pipeline import Pipeline

from wildtext.datasets import Model
from wildtext.datasets.stored import Stored
from wildtext.pipeline_registry import LOTINSTS
from wildtext.workflow.config import flatten, is_within
from wildtext.workflow.lineage import datasets_of

CONF = Path(__file__).parents[2] / "conf"


@pytest.fixture(scope="module", params=["sample", "public", "real", "gpu", "paper"])
def context(request, tmp_path_factory):
    configure_project("wildtext")
    project = tmp_path_factory.mktemp("project")
    return settings.SESSION_CLASS.create(
        project, env=request.param, conf_source=str(CONF)
    ).load_context()


@pytest.fixture(scope="module")
def catalog(context):
    return context.catalog


@pytest.fixture(scope="module")
def graph():
    configure_project("wildtext")
    return sum(pipelines.values(), Pipeline([]))


def test_lotinsts_is_the_default_and_the_sum_of_its_stages(graph):
    assert len(LOTINSTS) == 7
    assert all(pipelines[name].nodes for name in (*LOTINSTS, "baselines", "product_noise"))
    stages = {node for name in LOTINSTS for node in pipelines[name].nodes}
    assert set(pipelines["__default__"].nodes) == set(pipelines["lotinsts"].nodes) == stages


def test_every_node_can_run_alone_on_outputs_kept_apart_by_environment(graph, context, catalog):
    assert {name for name in graph.inputs() if name not in catalog} == set()
    outputs = datasets_of(Stored, graph.all_outputs(), catalog)
    assert set(outputs) == graph.all_outputs()
    paths = [dataset.root.relative_to(context.project_path) for dataset in outputs.values()]
    assert {(path.parts[0], path.parts[2]) for path in paths} == {
        ("data", context.config_loader["globals"]["env"])
    }
    assert len(set(paths)) == len(paths)


@pytest.mark.parametrize("env", ["sample", "public", "real", "paper"])
def test_the_first_releases_conf_serves_every_node_of_today(graph, tmp_path, env):
    with tarfile.open(CONF.with_name("tests") / "released/eb557e4.tar.xz") as archive:
        copied = [member for member in archive if "conf" in Path(member.name).parts]
        archive.extractall(tmp_path, copied, filter="data")
    assert (tmp_path / "conf/base/catalog.yml").exists()
    catalog = settings.SESSION_CLASS.create(tmp_path, env=env).load_context().catalog
    assert {name for name in graph.datasets() if name not in catalog} == set()


def test_no_catalog_entry_is_unused(graph, context):
    entries = {name for name in context.config_loader["catalog"] if "{" not in name}
    assert entries - graph.datasets() == set()


def test_kedro_can_read_every_nodes_annotations(graph):
    """Where it cannot, it hands the node its parameters unchecked."""
    assert all(get_type_hints(node.func) for node in graph.nodes)


def test_a_tag_chooses_the_corpus_or_one_models_nodes(graph):
    def tagged(tag):
        return pipelines["lotinsts"].only_nodes_with_tags(tag).nodes

    assert {node.namespace for node in tagged("corpus")} == set(LOTINSTS[:4])
    names = [node.name for node in tagged("naive_bayes")]
    assert names == ["finetune.fit_naive_bayes", "evaluate.score_naive_bayes"]


def test_no_parameter_is_unused(graph, context):
    groups = [name.removeprefix("params:") for name in graph.inputs() if name.startswith("params:")]
    groups += filter(
        None, (entry.get("parameter") for entry in context.config_loader["catalog"].values())
    )
    keys = flatten(context.config_loader["parameters"])
    assert [key for key in keys if not any(is_within(key, group) for group in groups)] == []


def test_every_scored_model_is_tied_to_the_partition(graph, catalog):
    scored = [
        node.inputs[0]
        for node in graph.nodes
        if ".score_" in node.name and "osc_test" in node.inputs
    ]
    assert len(datasets_of(Model, scored, catalog)) == len(scored) >= 11
    for maker in graph.only_nodes_with_outputs(*scored).nodes:
        assert "partition" in maker.inputs, maker.name
