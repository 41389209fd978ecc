"""The plan before long work, the images that an experiment encodes, and the sets that the shipped YAMLs name."""

import gzip
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import yaml

import zoo
from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import gallery, quality
from autodv_exp.evaluation.studies import runner
from autodv_exp.evaluation.studies.plan import describe_studies
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.paper.data.module import TaughtSubsets
from autodv_exp.paper.data.subsets import Split
from autodv_exp.prepare import hub, images
from autodv_exp.pretraining.prior import KINDS
from autodv_exp.runner.config import EXPERIMENTS, layered
from zoo.plan import Plan

PIXELS = np.random.default_rng(0).integers(256, size=(2000, 2, 2), dtype=np.uint8)
SPLIT = Split(["mnist"], count=6, min_rows=100, max_rows=200)


@pytest.fixture(autouse=True)
def encoded(monkeypatch, tmp_path):
    """Lists the images that a stand-in for the encoder is given. The Hub is not asked."""
    seen = []

    def network(batch):
        seen.extend(batch)
        return np.array([np.ravel(image) for image in batch], np.float32)

    monkeypatch.setattr(images, "_load", lambda *_: network)
    monkeypatch.setattr(images, "_in_use", {})
    monkeypatch.setattr(hub, "cached", lambda *_: None)
    monkeypatch.setattr(hub, "size", lambda _: 600_000_000)
    monkeypatch.chdir(tmp_path)
    return seen


@pytest.fixture
def mnist(web, monkeypatch):
    monkeypatch.setattr(zoo.source("mnist_pixels"), "checksums", {})
    for remote, array in zip(zoo.source("mnist").remotes(), [PIXELS, np.uint8(np.arange(2000) % 7)], strict=True):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        web.files[remote.url] = gzip.compress(header + array.tobytes())


def planned(split):
    plan = Plan()
    TaughtSubsets(train=split).plan(plan, "fit")
    plan.step("Something long", seconds=100)
    return " ".join(plan.describe().split())


def test_an_experiment_encodes_only_its_subsets_and_gets_the_same_ones(mnist, encoded, tmp_path, monkeypatch):
    subsets = TaughtSubsets(train=SPLIT).subsets("train")
    assert len(encoded) == len(np.unique(np.concatenate([subset.rows for subset in subsets]))) < 1000
    monkeypatch.setattr(images, "cache_of", lambda *_: None)
    assert [subset.key for subset in SPLIT.draw(zoo.load)] == [subset.key for subset in subsets]


def test_the_plan_counts_the_images_that_are_then_encoded_and_knows_them_later(mnist, encoded):
    zoo.load("mnist_pixels", download=True)
    before = planned(SPLIT)
    assert not encoded
    TaughtSubsets(train=SPLIT).subsets("train")
    assert f"Encode {len(encoded)} of the 2,000 images of mnist" in before
    assert re.search("At hand in .*: mnist", before)
    assert "(600 MB)" in before
    after = planned(SPLIT)
    assert f"The {len(encoded)} images needed of mnist are encoded already" in after
    assert "Download" not in after


def test_the_plan_of_table_2_gives_sizes_and_times_and_does_no_work(web, encoded, tmp_path):
    web.files = {remote.url: bytes(1_500_000) for remote in zoo.source("mnist").remotes()}
    new_run = partial(Run, profile="cpu", data=None, folder=Path())
    text = describe_studies(runner.load(runner.find("table2"), "cpu", local=False), new_run)
    text = text.replace("\n    ", " ")
    assert "Download mnist (3 MB), fashion-mnist (size unknown), cifar10 (size unknown)" in text
    assert "over 603 MB in all" in text
    counts = [int(count.replace(",", "")) for count in re.findall(r"Encode about ([\d,]+) of the .*: about", text)]
    assert len(counts) == 3
    assert sum(counts) < 40_000  # of the 170,000 that the three sets hold
    assert re.search(r"Teachers' maps of up to [\d,]+ subsets.*: about", text)
    assert re.search("Networks to train.*: [1-9]", text)
    assert not encoded
    assert not list(tmp_path.iterdir())


def test_the_plan_comes_before_the_first_download_and_its_failure(capsys):
    assert main(["prepare", "-c", "gene.yaml"]) == 1
    out, err = capsys.readouterr()
    assert out.startswith("Plan\n  Download baron_human")
    assert "Could not download" in err


def test_the_smoke_profile_of_the_genes_says_that_it_runs_on_digits(capsys, monkeypatch):
    monkeypatch.setattr(TaughtSubsets, "prepare_data", lambda _: None)
    assert main(["prepare", "-c", "gene.yaml", "--profile", "smoke"]) == 0
    assert capsys.readouterr().out.startswith(
        "The smoke profile only shows that the steps run, and on this data: 8 x 8"
    )


def named(node, key=""):
    """The sets in a YAML, but for those that it names for a data folder."""
    if isinstance(node, dict):
        if key in ("datasets", "case") and "name" in node:
            yield node["name"]
        for inner, value in node.items():
            if inner != "local":
                yield from named(value, "case" if key == "cases" else str(inner).rpartition(".")[2])
    elif isinstance(node, list):
        for item in node:
            yield from named(item, key)
    elif key in ("datasets", "names", "stand_ins"):
        yield node


def test_every_set_that_a_shipped_experiment_or_study_names_can_be_had_without_a_data_folder():
    names = {name for path in EXPERIMENTS.rglob("*.yaml") for name in named(yaml.safe_load(path.read_bytes()))}
    assert {"cifar10", "pbmc68k", "metropt3", "olivetti_pixels", "swiss_roll"} <= names
    assert zoo.available(sorted(names)) == sorted(names)


def test_the_benchmarks_sets_can_be_had_without_a_data_folder():
    names = [*quality.GENES, *quality.TABLES, "text_banking77", *(name for name, _ in gallery.SHAPES.values())]
    assert zoo.available(names) == names


@pytest.mark.parametrize("file", ["pretrain.yaml", "shipped.yaml"])
def test_each_source_of_the_shipped_model_has_an_address(file):
    data = layered(EXPERIMENTS / file, "cpu", local=False)["data"]
    names = sorted({*data["train"], *data["validation"]} - set(KINDS))
    assert {zoo.source(name).domain for name in names} >= {"image", "gene", "tabular", "text"}
    assert zoo.available(names) == names
