"""The runs, the study and the `converge` command. Stand-in methods have a known way of settling."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import zoo
from autodv_exp.cli.main import main
from autodv_exp.evaluation.studies.convergence import Convergence
from autodv_exp.evaluation.studies.convergence_runs import METHODS, Growth, Method, settled_rows
from autodv_exp.evaluation.studies.study import Run

BLOBS = zoo.load("clusters", rows=300, clusters=3, dims=4)


def projection(X, new, seed):
    return X[:, :2], new[:, :2]


def settling_at(rows):
    def place(X, new, seed):
        noise = np.random.default_rng([seed, len(X)]).normal(scale=30 * (len(X) < rows), size=(len(new), 2))
        return X[:, :2], new[:, :2] + noise

    return place


@pytest.fixture
def use(monkeypatch, tmp_path):
    monkeypatch.setenv("AUTODV_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("autodv_exp.plots.static.save", lambda figure, path, dpi: None)
    monkeypatch.setattr("autodv_exp.evaluation.studies.study.save", lambda figure, path, dpi: None)
    return lambda name, place, edition=1: monkeypatch.setitem(METHODS, name, Method(place, lambda: edition))


@pytest.fixture
def file(tmp_path):
    frame = pd.DataFrame(BLOBS.X).add_prefix("x").assign(kind=[f"k{label}" for label in BLOBS.labels])
    frame.to_csv(tmp_path / "blobs.csv", index=False)
    return tmp_path / "blobs.csv"


@pytest.mark.parametrize("sampling", ["random", "stratified"])
def test_samples_grow_by_adding_rows_and_never_touch_the_hold_out(sampling):
    growth = Growth(BLOBS.X, BLOBS.labels, [0.3, 1], seeds=2, rows=200)
    small, full, other = (set(growth.sample(f, sampling, seed)) for f, seed in [(0.3, 0), (1, 0), (0.3, 1)])
    assert (len(growth.split[0]), len(small), len(full)) == (60, 42, 140)
    assert small < full and small != other and full.isdisjoint(growth.split[0])


def test_only_stratified_samples_keep_the_shares_of_the_classes():
    labels = np.repeat([0, 1, 2], [700, 250, 50])
    growth = Growth(np.zeros((1000, 1)), labels, [0.3, 1], seeds=1)
    due = 0.3 * np.bincount(labels[growth.split[1]])

    def worst(sampling):
        return max(np.abs(np.bincount(labels[growth.sample(0.3, sampling, seed)]) - due).max() for seed in range(10))

    assert worst("stratified") < 2 < worst("random")


@pytest.mark.parametrize(
    ("distances", "rows"),
    [([0.5, 0.1, 0.1, 0.1], 30), ([0.1, 0.5, 0.1, 0.1], 50), ([0.1, 0.1, 0.1, 0.5], None), ([0.5, 0.5, 0.5, 0], None)],
)
def test_a_map_has_settled_only_if_it_stays_put_while_the_rows_double(distances, rows):
    assert settled_rows(pd.Series(distances, [10, 30, 50, 90]), pool=100, tolerance=0.2) == rows


def test_t_sne_places_held_out_rows_among_their_class():
    Z, placed = METHODS["t-SNE"].place(BLOBS.X[:24], BLOBS.X[-20:], 0)
    nearest = np.linalg.norm(np.array(placed)[:, None] - np.array(Z), axis=2).argmin(axis=1)
    np.testing.assert_array_equal(BLOBS.labels[nearest], BLOBS.labels[-20:])


def study(tmp_path, methods, datasets=("sklearn_iris",)):
    run = Run("convergence", "smoke", tmp_path, tmp_path / "results")
    Convergence(list(datasets), [0.5, 0.75, 1.0], seeds=2, methods=methods).run(run)
    return run


def test_a_killed_study_resumes_and_new_weights_are_run_again(use, tmp_path):
    calls = []

    def counted(X, new, seed):
        calls.append(len(X))
        if len(calls) == 4:
            raise KeyboardInterrupt
        return projection(X, new, seed)

    use("AutoDV", counted)
    with pytest.raises(KeyboardInterrupt):
        study(tmp_path, ["AutoDV"])
    assert not study(tmp_path, ["AutoDV"]).failures
    assert len(calls) == 1 + 10  # both samplings share the map of the whole pool
    use("AutoDV", counted, edition=2)
    study(tmp_path, ["AutoDV"])
    assert len(calls) == 1 + 20


def test_the_study_tells_a_steady_method_from_a_moving_one_and_survives_failures(use, tmp_path):
    use("AutoDV", projection)
    use("t-SNE", settling_at(100))
    use("UMAP", lambda X, new, seed: (X[:, :2] * np.nan, new[:, :2]))
    run = study(tmp_path, ["t-SNE", "UMAP", "AutoDV"], ["mnist_pixels", "sklearn_iris"])
    claims = pd.read_csv(tmp_path / "results/convergence_claims.csv").set_index(["quantity", "method"])["mean"]
    moves = claims["distance to the full map, first fraction"]
    assert moves["AutoDV"] == pytest.approx(0, abs=1e-9)
    assert moves["t-SNE"] > 1
    assert [failure.split()[0] for failure in run.failures] == ["mnist_pixels:", "UMAP", "UMAP"]
    assert "| failed " in run.markdown()


@pytest.mark.parametrize(
    ("rows", "verdict"), [(60, "stops changing from 63 rows on"), (150, "has not settled by 210 rows")]
)
def test_the_command_says_when_the_map_settles(use, file, capsys, rows, verdict):
    use("AutoDV", settling_at(rows))
    assert main(["converge", str(file), "--seeds", "1"]) == 0
    assert verdict in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [(50, [], "100 are needed"), (300, ["--stratified"], "needs classes"), (300, ["-o", "FILE"], "never overwritten")],
)
def test_the_command_refuses_what_it_cannot_do(file, capsys, rows, flags, message):
    pd.read_csv(file).drop(columns="kind")[:rows].to_csv(file, index=False)
    assert main(["converge", str(file), *(flag.replace("FILE", str(file)) for flag in flags)]) == 1
    assert message in capsys.readouterr().err


def test_the_command_runs_the_shipped_model_without_any_extra(file):
    code = (
        "import sys; sys.modules.update(umap=None, openTSNE=None, lightning=None, wandb=None, tabulate=None)\n"
        "from autodv_exp.cli.main import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    )
    flags = ["--label", "kind", "--stratified", "--seeds", "2", "--rows", "150"]
    subprocess.run([sys.executable, "-c", code, "converge", file, *flags], check=True)
    figures = pd.read_csv(file.with_name("blobs_converge.csv"))
    assert figures.query("measure == 'lda'")["mean"].min() > 3
    assert file.with_name("blobs_converge.png").read_bytes().startswith(b"\x89PNG")
