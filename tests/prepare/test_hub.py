"""Which of a model's files are fetched, with a stand-in for the Hub's client."""

import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

from autodv_exp.prepare import hub

FIRST, SECOND = "1" * 40, "2" * 40
SETTINGS = ["config.json", "preprocessor_config.json"]


@pytest.fixture
def client(tmp_path, monkeypatch):
    """Publishes the names in `client.published` as `client.latest`, and lists those downloaded in `client.fetched`."""
    client = SimpleNamespace(published=[], fetched=[], latest=FIRST)

    def download(model, revision, allow_patterns):
        folder = tmp_path / (revision or client.latest)
        for name in [allow_patterns] if isinstance(allow_patterns, str) else allow_patterns:
            client.fetched.append(name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        return str(folder)

    def from_cache(model, name, revision):
        return str(path) if (path := tmp_path / (revision or client.latest) / name).exists() else None

    def tree(*_, **__):
        return [SimpleNamespace(path=name, size=1) for name in client.published]

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", from_cache)
    monkeypatch.setattr(huggingface_hub.HfApi, "list_repo_tree", tree)
    return client


@pytest.mark.parametrize(
    ("published", "fetched"),
    [
        (["flax_model.msgpack", "pytorch_model.bin", "tf_model.h5"], ["pytorch_model.bin"]),
        (["pytorch_model.bin", "model.safetensors", "onnx/model.onnx"], ["model.safetensors"]),
        (
            ["model.safetensors", "2_Dense/pytorch_model.bin", "2_Dense/model.safetensors"],
            ["2_Dense/model.safetensors", "model.safetensors"],
        ),
        (
            ["model.safetensors.index.json", "model-1-of-1.safetensors", "pytorch_model.bin.index.json"],
            ["model-1-of-1.safetensors", "model.safetensors.index.json"],
        ),
    ],
)
def test_weights_are_fetched_once_and_in_one_format(client, tmp_path, published, fetched):
    client.published = SETTINGS + published
    for download in (True, True, False):
        assert hub.model_folder("maker/model", download=download, needs=SETTINGS) == tmp_path / FIRST
    assert client.fetched == SETTINGS + fetched


def test_nothing_is_fetched_unasked_and_settings_alone_are_no_model(client, tmp_path):
    client.published = [*SETTINGS, "model.safetensors"]
    (tmp_path / FIRST).mkdir()
    (tmp_path / FIRST / "config.json").touch()
    with pytest.raises(hub.ModelNotFoundError, match="has not been downloaded"):
        hub.model_folder("maker/model", download=False)
    assert not client.fetched


def test_a_pinned_model_stays_at_its_revision_when_the_hub_moves_on(client, tmp_path):
    client.published = [*SETTINGS, "model.safetensors"]
    model = hub.pinned("maker/model", lambda name: hub.model_folder(name, download=True))
    client.latest = SECOND
    shutil.rmtree(tmp_path / FIRST)
    assert hub.model_folder(model, download=True) == tmp_path / FIRST
    assert hub.model_folder("maker/model", download=True) == tmp_path / SECOND
