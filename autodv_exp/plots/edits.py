"""The file of edits that a page gives: see web/src/edits.ts. It names its map, and fits no other."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autodv_exp._utils.storage import digest
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.points import default_level

FORMAT, VERSION = "autodv-edits", 1


@dataclass(frozen=True)
class Edits:
    """New names for clusters of the default level, and then by name the fitted rows that move to a cluster."""

    rename: dict[int, str]
    assign: dict[str, list[int]]


def header(content: MapContent) -> dict[str, Any]:
    """What a file of edits starts with. Its map is known by where the fitted rows lie, and in which clusters."""
    fitted = content.fitted or content
    level = default_level(fitted)
    clusters = fitted.results[level].to_numpy("<i8") if level else None
    return {"format": FORMAT, "version": VERSION, "map": digest([np.asarray(fitted.coordinates, "<f4"), clusters])}


def read_edits(source: str | Path | Mapping[str, Any], content: MapContent) -> Edits:
    """The edits in a file, or in what a widget holds, if they were made on this map."""
    name = "the edits" if isinstance(source, Mapping) else str(source)
    try:
        stored = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, Mapping) or stored.get("format") != FORMAT:
        raise ValueError(f"{name}: not a file of edits, which a page gives under Download edits")
    if (version := stored.get("version")) != VERSION:
        raise ValueError(f"{name}: edits format {version}, and this release reads {VERSION}. Upgrade AutoDV.")
    if stored.get("map") != header(content)["map"]:
        raise ValueError(f"{name}: made on another map, or on this one with other clusters. Use the map of that page")
    rename, assign = stored.get("rename", {}), stored.get("assign", {})
    size = len((content.fitted or content).coordinates)
    if not isinstance(rename, Mapping) or not all(str(n).isdecimal() and _is_name(new) for n, new in rename.items()):
        raise ValueError(f'{name}: "rename" must give names to the numbers of clusters')
    if not isinstance(assign, Mapping) or not all(_is_name(new) and _are_rows(r, size) for new, r in assign.items()):
        raise ValueError(f'{name}: "assign" must give names to lists of rows, from 0 to {size - 1}')
    return Edits({int(number): new for number, new in rename.items()}, dict(assign))


def _is_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip())


def _are_rows(rows: object, size: int) -> bool:
    return isinstance(rows, list) and bool(rows) and all(type(row) is int and 0 <= row < size for row in rows)
