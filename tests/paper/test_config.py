import pytest

from autodv_exp.runner.config import EXPERIMENTS
from autodv_exp.runner.experiment import Experiment


def test_the_paper_profile_has_the_papers_settings():
    settings = Experiment("image.yaml", "paper").settings
    model, data = settings["model"]["init_args"], settings["data"]["init_args"]
    shape = {"gin_layers": 3, "gin_width": 128, "layers": 8, "heads": 4, "feedforward": 2048, "aggregation": "degree"}
    assert shape.items() <= model["architecture"].items()
    encoding = {"kind": "svd", "size": 64, "sign": "l0", "bandwidths": [0.1, 0.5, 1, 2, 5], "shared_bandwidth": None}
    assert data["encoding"] == encoding | {"neighbours": None}
    assert data["augmentation"] == {"min_share": 1, "drop": 0, "flip": 0}
    assert (data["train"]["count"], data["test"]["count"], data["train"]["max_rows"]) == (500, 50, 3000)
    assert (data["teacher"]["trials"], data["node_budget"]) == (50, 18_000)
    assert (model["learning_rate"], settings["trainer"]["max_epochs"]) == (1e-4, 100)
    assert settings["trainer"]["devices"] == "auto"


def test_the_exact_profile_departs_from_the_paper_in_sizes_only():
    def flat(settings, prefix=""):
        for key, value in settings.items():
            yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]

    paper, exact = (dict(flat(Experiment("image.yaml", profile).settings)) for profile in ("paper", "exact"))
    changed = {key for key in paper if paper[key] != exact[key]} - {"data.init_args.validation.searched"}
    sizes = "datasets gin_width layers feedforward size count min_rows max_rows node_budget trials"
    sizes += " tsne_iterations umap_epochs"
    machine = "accelerator devices precision workers exact_tsne log_every_n_steps check_val_every_n_epoch"
    assert {key.rpartition(".")[2] for key in changed} == {*sizes.split(), *machine.split()}


@pytest.mark.parametrize("name", ["image.yaml", "gene.yaml", "tabular.yaml", "tabular_held_out.yaml"])
def test_the_cpu_and_exact_profiles_share_their_test(name):
    cpu, exact = (Experiment(name, profile).settings["data"]["init_args"] for profile in ("cpu", "exact"))
    assert (cpu["test"], cpu["teacher"]) == (exact["test"], exact["teacher"])
    assert cpu["test"]["max_rows"] == 1500


def test_the_cpu_profile_keeps_a_fair_test():
    data = Experiment("image.yaml", "cpu").datamodule
    test = data.splits["test"]
    assert (test.datasets, test.min_rows, test.max_rows) == ([{"name": "cifar10", "rows": 6000}], 100, 1500)
    assert test.count >= 30
    assert data.teacher.trials >= 10
    assert "cifar10" not in str(data.splits["train"].datasets + data.splits["validation"].datasets)


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_experiment_has_valid_settings_at_full_size(path, tmp_path):
    assert Experiment(path, "paper").folder.name.startswith(f"{path.stem}-paper")
    assert Experiment(path, "cpu", data=tmp_path).settings["data"]["init_args"]["data"] == str(tmp_path)
