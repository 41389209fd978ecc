"""Where files are kept, what they are named, and how they are written without ever being half there."""

import atexit
import errno
import hashlib
import json
import os
import shutil
import tempfile
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder for all that can be computed or downloaded again."""
    if not os.environ.get("AUTODV_CACHE"):
        folder = user_cache_path("autodv")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            return folder
        except OSError:
            warnings.warn(f"{folder} cannot be made, so nothing is kept for later. Set AUTODV_CACHE.", stacklevel=2)
            os.environ["AUTODV_CACHE"] = tempfile.mkdtemp(prefix="autodv-")  # child processes share it
            atexit.register(shutil.rmtree, os.environ["AUTODV_CACHE"], ignore_errors=True)
    return Path(os.environ["AUTODV_CACHE"])


def check_writable(path: Path) -> None:
    """Refuses what a rename would replace and a write would not: a protected file, a pipe or a device."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        what = "write-protected" if path.is_file() else "a folder" if path.is_dir() else "a pipe or a device"
        raise PermissionError(f"{path} is {what}, and is not replaced: choose another name")


def check_not_input(path: str | Path, inputs: Iterable[Path | None]) -> None:
    """Refuses to replace an input under any of its names, or a file inside an input that is a folder."""
    target = Path(path).resolve()
    places = [target, *target.parents] if target.exists() else []
    if any(source and source.exists() and place.samefile(source) for source in inputs for place in places):
        raise ValueError(f"{path} is an input, and is never overwritten: choose another name")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yields a temporary name with the same ending, and renames it to `path` if the block succeeds.

    A file that is replaced keeps its permissions and its group, and a link keeps pointing to it.
    """
    check_writable(path := Path(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path.resolve()
    temporary = target.with_name(f".{uuid.uuid4().hex[:8]}.{path.name[-60:]}")
    try:
        if replaced := target.is_file():
            temporary.touch(0o600)
        yield temporary
        if replaced:
            _copy_permissions(target.stat(), temporary)
        temporary.replace(target)
    except Exception as error:
        # Libraries report a full disk in words of their own, and name the temporary file or none.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or shutil.disk_usage(path.parent).free < 2**16:
            raise OSError(errno.ENOSPC, "could not be written, as the disk is full", str(path)) from error
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, new: Path) -> None:
    mode = old.st_mode & 0o777
    if new.stat().st_gid != old.st_gid:
        try:
            shutil.chown(new, group=old.st_gid)
        except PermissionError:
            mode &= ~0o070  # what one group was allowed is not for another
    new.chmod(mode)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")  # a CSV text has its line ends already


def digest(value: Any) -> str:
    """A short name for plain values and arrays, which changes when any of them does. Stored files bear it."""

    def plain(item: Any) -> Any:
        import numpy as np

        if isinstance(item, np.ndarray):
            return [item.shape, str(item.dtype), hashlib.sha256(item.tobytes()).hexdigest()]
        return str(item)

    return hashlib.sha256(json.dumps(value, sort_keys=True, default=plain).encode()).hexdigest()[:24]
