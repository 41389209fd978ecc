import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from distributed import LocalCluster

import autodv_exp
from autodv_exp.cli.main import main
from autodv_exp.streaming import workers

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_process(vectors, write_parts, monkeypatch, capsys):
    write_parts(vectors.assign(site=["north", "south"] * 300), cuts=range(30, 600, 30))
    line = ["embed", "rows", "--sample", "100", "--batch", "site", "-o"]
    assert main([*line, "alone"]) == 0
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster, ThreadPoolExecutor() as pool:
        line = [*line, "out", "--scheduler", cluster.scheduler_address]
        with monkeypatch.context() as patch:
            patch.setattr(autodv_exp, "__version__", "0.0.1")
            assert main(line) == 1
            assert "and this is 0.0.1" in capsys.readouterr().err

        running, busy = pool.submit(main, line), []
        while not (running.done() or (busy and any(Path("out.unfinished").glob("part-*")))):
            time.sleep(0.01)
            busy = [worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing]
        os.kill(cluster.workers[busy[0]].pid, signal.SIGKILL)
        assert 0 < len(list(Path("out.unfinished").glob("part-*"))) < 20
        assert running.result() == 0
    assert pq.read_table("out").equals(pq.read_table("alone"))
    assert {path.name for path in Path("out").iterdir()} == {path.name for path in Path("alone").iterdir()}


@pytest.mark.parametrize(("source", "mark", "fault"), [("absent", ".", "cannot read"), (".", "absent", "cannot write")])
def test_a_worker_without_the_shared_disk_says_so(source, mark, fault):
    assert workers._fault(Path(source), Path(mark), autodv_exp.__version__).startswith(fault)
