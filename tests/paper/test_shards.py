import errno
import os
import pickle
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from distributed import LocalCluster

from autodv_exp._utils import jobs
from autodv_exp.paper.data import shards
from autodv_exp.paper.data.module import TaughtSubsets
from autodv_exp.paper.data.subsets import Split
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.teachers import Teacher

SPLIT = Split(["sklearn_digits"], count=4, min_rows=40, max_rows=60)
SEARCH = Teacher(trials=2, tsne_iterations=60, min_nmi=0)


@pytest.fixture
def module(tmp_path):
    """Makes a data module that keeps its shards in the named folder."""

    def make(folder="shards", **settings):
        defaults = {"train": SPLIT, "teacher": Teacher("pca"), "encoding": Encoding(size=4), "jobs": 1}
        made = TaughtSubsets(**defaults | settings)
        made.folder = tmp_path / folder
        return made

    return make


def files(module):
    return {path: path.stat().st_mtime_ns for path in module.folder.glob("*/[!.]*.npz")}


def contents(module):
    return [part.read() for shard in module.shards("train") for part in (shard.lesson, shard.graph)]


def test_a_shard_holds_the_map_the_graph_and_their_provenance(module):
    data = module(teacher=SEARCH)
    shard, subset = data.shards("train")[0], data.subsets("train")[0]
    arrays, facts = shard.lesson.read()
    np.testing.assert_array_equal(arrays["labels"], subset.labels)
    assert arrays["Z"].shape == (shard.n_rows, 2)
    assert [facts["setting"], facts["nmi"]] in facts["trials"]
    assert (facts["dataset"], facts["origin"]) == ("sklearn_digits", subset.origin)
    assert shard.read_graph().encodings.shape == (5, shard.n_rows, 4)


def test_training_subsets_past_the_searched_get_one_map_and_test_subsets_a_full_search(module):
    data = module(teacher=SEARCH, train=replace(SPLIT, searched=1), test=replace(SPLIT, count=1))
    assert [len(shard.read_lesson()[0].trials) for shard in data.shards("train")] == [2, 0, 0, 0]
    assert {shard.lesson.recipe["tsne_iterations"] for shard in data.shards("train")} == {60}
    assert data.shards("test")[0].lesson.recipe.items() >= {"tsne_iterations": 750, "default_first": True}.items()


def test_only_what_a_change_shapes_is_written_again(module):
    module().prepare_data()
    before = files(module())
    module(node_budget=99).prepare_data()
    assert files(module()) == before
    for change, kind in [({"encoding": Encoding(size=5)}, "graphs"), ({"teacher": Teacher("pca", seed=1)}, "maps")]:
        module(**change).prepare_data()
        new, before = files(module()).items() - before.items(), files(module())
        assert [path.parent.name for path, _ in new] == [kind] * 4


def test_the_filter_drops_subsets_with_a_poor_teacher(module):
    scores = sorted(example.nmi for example in module().examples("train"))
    strict = module(teacher=Teacher("pca", min_nmi=scores[2]))
    assert sorted(shard.read_lesson()[0].nmi for shard in strict.shards("train")) == scores[2:]
    with pytest.raises(ValueError, match=r"Lower data\.teacher\.min_nmi"):
        module(teacher=Teacher("pca", min_nmi=1.1)).prepare_data()


def test_after_setup_the_module_holds_no_rows(module):
    data = module(train=replace(SPLIT, count=10))
    data.setup("fit")
    assert len(pickle.dumps(data)) < 10 * 1000


@pytest.mark.parametrize(
    ("fault", "message"), [(OSError(errno.ENOSPC, "No space"), "is full.*are kept"), (KeyboardInterrupt(), None)]
)
def test_a_write_that_fails_half_way_loses_only_itself(module, monkeypatch, fault, message):
    written, save = [], np.savez

    def failing(path, **arrays):
        save(path, **arrays)
        written.append(path)
        if len(written) == 5:
            os.truncate(path, 100)
            raise fault

    with monkeypatch.context() as patch, pytest.raises(type(fault), match=message):
        patch.setattr(np, "savez", failing)
        module().prepare_data()
    kept = files(module())
    assert len(kept) == len(list(module().folder.glob("*/*"))) == 4
    np.testing.assert_equal(contents(module()), contents(module("unbroken")))
    assert kept.items() < files(module()).items()


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-40], lambda b: b"text", lambda b: b[:5000] + bytes(8) + b[5008:]],
    ids=["empty", "cut", "text", "overwritten"],
)
def test_a_damaged_shard_is_named_and_can_be_made_anew(module, damage):
    shard = module().shards("train")[0]
    whole, path = shard.read_graph(), shard.graph.path
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=f"{path.name} is damaged.*Delete it"):
        shard.read_graph()
    path.unlink()
    np.testing.assert_equal(module().shards("train")[0].read_graph(), whole)


def test_another_subsets_shard_is_refused(module):
    first, second, *_ = module().shards("train")
    shutil.copy(first.lesson.path, second.lesson.path)
    with pytest.raises(ValueError, match="made for other data"):
        module().prepare_data()


def test_a_subset_too_big_for_memory_is_refused_before_its_search(module, monkeypatch):
    monkeypatch.setattr(shards, "GRAPH_BYTES_A_PAIR", 1e12)
    with pytest.raises(MemoryError, match=r"GB.*max_rows"):
        module().prepare_data()
    assert not files(module())


def test_several_processes_write_the_shards_of_one(module):
    np.testing.assert_equal(contents(module("two", jobs=2)), contents(module("one")))


def test_a_cluster_that_loses_a_worker_writes_the_shards_of_one_process(module):
    settings = {"teacher": SEARCH, "train": replace(SPLIT, count=8)}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, ThreadPoolExecutor() as pool:
        data = module("cluster", scheduler=cluster.scheduler_address, **settings)
        running = pool.submit(data.prepare_data)
        while not (running.done() or files(data)):
            time.sleep(0.01)
        busy = {worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing}
        os.kill(cluster.workers[busy.pop()].pid, signal.SIGKILL)
        assert len(files(data)) < 16
        running.result()
    np.testing.assert_equal(contents(data), contents(module("serial", **settings)))


def test_a_scheduler_that_does_not_answer_is_named(module, own_port, monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{own_port.getsockname()[1]}"
    with pytest.raises(OSError, match=address):
        module(scheduler=address).prepare_data()
