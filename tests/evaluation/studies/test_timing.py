from types import SimpleNamespace

from autodv_exp.evaluation.studies import timing
from autodv_exp.evaluation.studies.study import Run


def test_the_shipped_time_leaves_out_loops_that_only_larger_data_compiles(monkeypatch, tmp_path):
    clock, compiled = [0.0], set()

    def shipped_map(X, n_jobs):
        clock[0] += 1 if len(X) in compiled else 60
        compiled.add(len(X))

    monkeypatch.setenv("AUTODV_CACHE", str(tmp_path))
    monkeypatch.setattr(timing, "shipped_map", shipped_map)
    monkeypatch.setattr(timing, "time", SimpleNamespace(process_time=lambda: clock[0]))
    monkeypatch.setattr(timing, "Teacher", lambda *_, **__: SimpleNamespace(teach=len))
    run = Run("table5", "smoke", None, tmp_path)
    timing.Timing(sizes=[120], dims=8, repeats=1, architecture={"gin_width": 8, "layers": 1}).run(run)

    assert run.tables["table5"].set_index("method").loc[timing.SHIPPED, "mean"] == 1
