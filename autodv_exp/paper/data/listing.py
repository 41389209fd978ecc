"""The list of a split's shards. Shards are named by their rows, so without it only the data sets could find them."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import zoo
from autodv_exp._utils.storage import digest, write_text
from autodv_exp._utils.tensor_files import check_format
from autodv_exp.paper.data.shards import Part, Shard
from autodv_exp.paper.data.subsets import Split
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.teachers import Teacher

KIND, FORMAT = "AutoDV list of shards", 1
FOLDER = "splits"


@dataclass(frozen=True)
class Listing:
    """The file of one split and its teachers, in the folder of shards."""

    folder: Path
    split: Split
    teachers: Sequence[Teacher]
    data: Path | None

    @property
    def path(self) -> Path:
        """It leaves out the libraries' versions and the data folder's place, which another machine need not share."""
        recipe = [asdict(self.split), [teacher.settings() for teacher in self.teachers], self.data is not None]
        return self.folder / FOLDER / f"{digest(recipe)[:20]}.json"

    def write(self, shards: Sequence[Shard]) -> None:
        subsets = [{"rows": shard.n_rows, "map": shard.lesson.recipe} for shard in shards]
        data = self.data and str(self.data)
        text = json.dumps({"kind": KIND, "format_version": FORMAT, "data": data, "subsets": subsets})
        if os.access(self.folder, os.W_OK) and not (self.path.exists() and self.path.read_text("utf-8") == text):
            write_text(self.path, text)

    def prepared_from(self) -> str:
        return _read(self.path)["data"] or "downloads"

    def stand_alone(self, encoding: Encoding) -> list[Shard] | None:
        """The listed shards, if all are here and the data sets are not. Data at hand is read: it may have changed."""
        if not self.path.exists() or self.at_hand():
            return None
        shards = [
            Shard(
                subset["rows"],
                Part.named_by(self.folder / "maps", subset["map"]),
                Part.of(self.folder / "graphs", subset["map"]["subset"], encoding.recipe()),
            )
            for subset in _read(self.path)["subsets"]
        ]
        return shards if all(shard.lesson.path.exists() and shard.graph.path.exists() for shard in shards) else None

    def at_hand(self) -> bool:
        """Whether the split's data sets are here without a download."""
        try:
            return all(zoo.at_hand(entry["name"], data=self.data) for entry in self.split.entries())
        except zoo.DatasetError:  # no such folder, or a set of the user's own that this machine does not know
            return False


def absent_data_folders(folder: Path) -> list[str]:
    """The data folders that some of the shards were prepared from, and that this machine lacks."""
    recorded = {_read(path)["data"] for path in (folder / FOLDER).glob("[!.]*.json")}
    return sorted(data for data in recorded if data and not Path(data).is_dir())


def _read(path: Path) -> dict[str, Any]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Delete it, then copy it again or run `prepare`.") from error
    check_format(path, content, KIND, FORMAT)
    return content
