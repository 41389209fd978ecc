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
    """New names for clusters of the default level, and then by name the rows that move to a cluster."""

    rename: dict[int, str]
    assign: dict[str, list[int]]  # placed rows count on after the fitted ones
    saw_placed: bool = False  # whether the page showed the rows that are placed now


def header(content: MapContent) -> dict[str, Any]:
    """What a file of edits starts with. It knows its map, and any rows placed on it, by their digests."""
    placed = {"placed": _digest(content)} if content.fitted else {}
    return {"format": FORMAT, "version": VERSION, "map": _digest(content.fitted or content), **placed}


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
    own, fitted = header(content), content.fitted or content
    if stored.get("map") != own["map"]:
        raise ValueError(f"{name}: made on another map, or on this one with other clusters. Use the map of that page")
    rename, assign = stored.get("rename", {}), stored.get("assign", {})
    if not isinstance(rename, Mapping) or not all(str(n).isdecimal() and _is_name(new) for n, new in rename.items()):
        raise ValueError(f'{name}: "rename" must give names to the numbers of clusters')
    if not isinstance(assign, Mapping) or not all(_is_name(new) and _are_rows(rows) for new, rows in assign.items()):
        raise ValueError(f'{name}: "assign" must give names to lists of rows, counted from 0')

    saw_placed = "placed" in own and stored.get("placed") == own["placed"]
    edits = Edits({int(number): new for number, new in rename.items()}, dict(assign), saw_placed)
    seen = [fitted, content] if saw_placed else [fitted]
    clusters = {number for part in seen if (level := default_level(part)) for number in part.clusters[level]["cluster"]}
    size = sum(len(part.coordinates) for part in seen)
    if not clusters.issuperset(edits.rename) or any(max(rows) >= size for rows in edits.assign.values()):
        hint = ". They were made after place: place the same rows first" * ("placed" in stored and not saw_placed)
        raise ValueError(f"{name}: this map lacks some of their clusters or rows{hint}")
    return edits


def _digest(content: MapContent) -> str:
    """Of where the rows lie, and in which clusters."""
    level = default_level(content)
    clusters = content.results[level].to_numpy("<i8") if level else None
    return digest([np.asarray(content.coordinates, "<f4"), clusters])


def _is_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip())


def _are_rows(rows: object) -> bool:
    return isinstance(rows, list) and bool(rows) and all(type(row) is int and row >= 0 for row in rows)
