"""The estimator inside programs that have threads and processes of their own."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info, threadpool_limits

from autodv_exp import AutoDV
from autodv_exp._utils import threads
from autodv_exp.neighbors import search

X = make_blobs(4400, 8, centers=5, random_state=0)[0]


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 8)
    monkeypatch.setattr(threads, "_shared", threads._SharedByThreads())
    monkeypatch.setattr(search, "EXACT_ROWS", 4200)


def fit_and_place(model):
    return AutoDV().fit_transform(X[:1500]), model.transform(X[:600] + 0.1)


def test_the_thread_count_changes_no_bit():
    np.testing.assert_array_equal(AutoDV(n_jobs=1).fit_transform(X), AutoDV(n_jobs=8).fit_transform(X))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_fits_and_places_like_its_parent():
    model = AutoDV().fit(X[:1200])
    expected = fit_and_place(model)
    with multiprocessing.get_context("fork").Pool(1) as child:
        np.testing.assert_equal(child.apply_async(fit_and_place, [model]).get(timeout=120), expected)


def test_fits_at_once_give_the_same_maps_and_leave_blas_as_it_was():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with ThreadPoolExecutor(3) as pool:
            maps = list(pool.map(lambda rows: AutoDV().fit_transform(X[:rows]), [200, 1500, 1500]))
        assert threadpool_info() == before
    np.testing.assert_array_equal(*maps[1:])


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.in_parallel(lambda start, stop: 1 / (start - 40), 100, 1)


def test_a_fit_loads_no_second_openmp_and_without_the_estimator_no_scikit_learn():
    script = (
        "import sys, numba, numpy as np; from autodv_exp.fitted import FittedMap;"
        "X = np.random.default_rng(0).normal(size=(50, 3000)); FittedMap.fit(X).place(X);"
        "sys.exit(', '.join({'faiss', 'torch', 'sklearn', 'numba.np.ufunc.omppool'} & sys.modules.keys()) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_work_in_parts_gives_the_result_of_the_whole():
    def work(Z, weights, number):
        return Z * weights + number, (Z > 0).sum(axis=0)

    arguments = np.random.default_rng(0).normal(size=(3, 70_001)), np.arange(70_001), 2.5
    np.testing.assert_equal(threads.in_parts(work, *arguments, axis=-1), work(*arguments))


def test_tasks_at_once_keep_their_order_and_share_out_no_further():
    def threads_used():
        used = set()
        threads.in_parallel(lambda start, stop: (time.sleep(0.001), used.add(threading.get_ident())), 20, 1)
        return len(used)

    assert threads.at_once(threads_used, lambda: "second", threads_used) == [1, "second", 1]


def test_a_task_runs_meanwhile_only_if_a_thread_is_spare_and_its_error_comes_with_its_result():
    started = threading.Event()
    result = threads.meanwhile(lambda: (started.set(), 1 / 0))
    assert started.wait(60)
    with pytest.raises(ZeroDivisionError):
        result()
    with threads.limit_threads(1):
        assert threads.meanwhile(threading.get_ident)() == threading.get_ident()


def test_the_process_that_compiles_draws_the_same_map_as_those_after_it(tmp_path):
    script = (
        "import sys, numpy as np; from autodv_exp.fitted import FittedMap;"
        "np.save(sys.argv[1], FittedMap.fit(np.random.default_rng(0).normal(size=(1500, 8))).embedding)"
    )
    files = tmp_path / "first.npy", tmp_path / "second.npy"
    for file in files:
        subprocess.run([sys.executable, "-c", script, file], check=True, env=os.environ | {"NUMBA_CACHE_DIR": tmp_path})
    np.testing.assert_array_equal(*map(np.load, files))
