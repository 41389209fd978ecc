import _pyio
import errno
import shutil
from types import SimpleNamespace

import pytest

from autodv_exp._utils import storage


def test_without_a_cache_folder_a_temporary_one_serves(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AUTODV_CACHE", "")
    monkeypatch.setattr(storage, "user_cache_path", lambda name: tmp_path / "file" / name)
    with pytest.warns(UserWarning, match="AUTODV_CACHE"):
        storage.write_text(storage.cache_folder() / "kept", "text")
    assert (storage.cache_folder() / "kept").read_text() == "text"


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), RuntimeError("write failed")])
def test_a_full_disk_is_named_with_the_file(tmp_path, monkeypatch, error):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    with (
        pytest.raises(OSError, match=r"the disk is full: .*[/\\]map.csv"),
        storage.atomic(tmp_path / "map.csv") as part,
    ):
        part.write_text("half")
        raise error
    assert not list(tmp_path.iterdir())


def test_a_csv_text_keeps_its_line_ends_on_windows(tmp_path, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("os.linesep", "\r\n")
        windows.setattr("io.open", _pyio.open)  # which goes by os.linesep
        storage.write_text(tmp_path / "t.csv", "a\r\n1\r\n")
    assert (tmp_path / "t.csv").read_bytes() == b"a\r\n1\r\n"
