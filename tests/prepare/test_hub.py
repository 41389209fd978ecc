"""When the Hub is asked for a model, and for which revision, with a stand-in for the library that loads it."""

import shutil
from types import SimpleNamespace

import pytest

from autodv_exp.prepare import hub

FIRST, SECOND = "1" * 40, "2" * 40
MODEL, SETTINGS = "maker/model", "config.json"


@pytest.fixture
def client(tmp_path, monkeypatch):
    """`client.load` gives a model's folder. It fetches `client.latest` unless pinned, and counts its `requests`."""
    client = SimpleNamespace(latest=FIRST, requests=0, cache=tmp_path / "models--maker--model")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    (client.cache / "refs").mkdir(parents=True)

    def loader(name, revision, local_files_only):
        if not local_files_only:
            client.requests += 1
            (client.cache / "refs/main").write_text(client.latest)
            (folder := client.cache / "snapshots" / (revision or client.latest)).mkdir(parents=True, exist_ok=True)
            for file in (SETTINGS, "weights"):
                (folder / file).touch()
        folder = client.cache / "snapshots" / (revision or (client.cache / "refs/main").read_text())
        return (folder / "weights").resolve(strict=True).parent

    client.load = lambda model, download=True: hub.load(model, SETTINGS, loader, download=download)
    return client


def test_a_model_is_fetched_once_and_never_unasked(client):
    with pytest.raises(hub.ModelNotFoundError, match="allow its download"):
        client.load(MODEL, download=False)
    assert client.requests == 0
    assert [client.load(MODEL, download).name for download in (True, True, False)] == [FIRST] * 3
    assert client.requests == 1


def test_a_download_that_was_cut_off_is_finished(client):
    (client.load(MODEL) / "weights").unlink()
    assert (client.load(MODEL).name, client.requests) == (FIRST, 2)


def test_a_pinned_model_stays_at_its_revision_when_the_hub_moves_on(client):
    model = hub.pinned(MODEL, SETTINGS, client.load)
    client.latest = SECOND
    shutil.rmtree(client.cache / "snapshots")
    assert [client.load(name).name for name in (model, MODEL)] == [FIRST, SECOND]


def test_a_name_without_its_owner_is_pinned_too(client):
    assert hub.pinned("model", SETTINGS, lambda _: client.load(MODEL), owner="maker") == f"{MODEL}@{FIRST}"
