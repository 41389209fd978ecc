import pytest

from autodv_exp._utils import storage


def test_without_a_cache_folder_a_temporary_one_serves(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AUTODV_CACHE", "")
    monkeypatch.setattr(storage, "user_cache_path", lambda name: tmp_path / "file" / name)
    with pytest.warns(UserWarning, match="AUTODV_CACHE"):
        storage.write_text(storage.cache_folder() / "kept", "text")
    assert (storage.cache_folder() / "kept").read_text() == "text"
