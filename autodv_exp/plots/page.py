"""A map as one HTML page that needs no network: the data, and the bundle that is built from web/."""

import base64
import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import digest, write_text
from autodv_exp.columns.names import find_column
from autodv_exp.files.write import FORMULA
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.metrics.trust import MEANINGS
from autodv_exp.plots.colours import GREY, PALETTE, PLAIN, SCALE
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.edits import header
from autodv_exp.plots.genes import JoinedGenes
from autodv_exp.plots.packing import Json, pack, pack_column, pack_genes, pack_text, thumbnails
from autodv_exp.plots.points import Points

MOST_POINTS = 2_000_000
MOST_COLUMNS = 2000
MOST_COLUMN_BYTES = 200_000_000  # a browser's strings end at 512 MB, and the page's data is one
NEIGHBOURS = 10
OF_CLUSTERS = ["cluster", "name", "kind", "stability", "change", "quality", "evidence"]


def bundled(name: str) -> str:
    return (files("autodv_exp.plots") / "bundle" / name).read_text("utf-8")


class Page:
    """The page of a map. A notebook shows it inline. `limits` has a sentence for all that was kept off it."""

    def __init__(self, content: MapContent, genes: Sequence[str] = ()) -> None:
        self.limits: list[str] = []
        self.edits_header = header(content)
        self._points = points = Points(content)
        self._rows = self._choose_rows()
        levels = [self._level(level) for level in points.clusters]
        data = {
            "title": content.title,
            "size": len(self._rows),
            "fitted": int((self._rows < points.n_fitted).sum()),
            "allFitted": points.n_fitted,
            "columns": self._columns(),
            "axes": points.axes,
            "colourBy": points.default_colour,
            "levels": levels,
            "defaultLevel": points.default_level,
            # Edits that the browser has kept must not write over names that were given in Python since.
            "edits": {"header": self.edits_header, "key": f"autodv-edits-{digest([self.edits_header, levels])}"},
            "neighbours": self._neighbours(),
            "genes": self._genes([genes] if isinstance(genes, str) else genes),
            "thumbnails": self._thumbnails(),
            "scores": [
                {"name": name, "value": f"{value:.2f}", "meaning": MEANINGS.get(name, "")}
                for name, value in content.scores.items()
            ],
            "notes": list(content.notes),
            "limits": self.limits,
            "colours": {"plain": PLAIN, "grey": GREY, "scale": SCALE, "palette": PALETTE},
            "formula": FORMULA,
        }
        parts = {name: bundled(name) for name in ("page.js", "page.css", "LICENSES.txt")}
        parts["data"] = json.dumps(data).replace("<", r"\u003c")  # so that no text can close its <script> element
        template = (files("autodv_exp.plots") / "page.html").read_text("utf-8")
        self.html = re.sub(r"\{\{([\w.]+)\}\}", lambda found: parts[found[1]], template)

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.html)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 720px; border: 1px solid #dde1e7"
        return f'<iframe title="AutoDV map" style="{style}" allowfullscreen srcdoc="{html.escape(self.html)}"></iframe>'

    def _choose_rows(self) -> np.ndarray:
        n = len(self._points.table)
        if n > MOST_POINTS:
            self.limits.append(f"It shows {MOST_POINTS:,} of the {n:,} rows, drawn at random")
        return np.sort(sample_rows(n, MOST_POINTS))

    def _columns(self) -> list[Json]:
        """All columns in their order, but for the user's last ones if there is no room."""
        points, left_out, size = self._points, 0, 0
        columns: list[Json] = []
        roles = dict.fromkeys(points.own, "input") | dict.fromkeys(points.identifiers, "identifier")
        roles |= {points.label or "": "label", points.text or "": "text", "row": "row"}
        roles |= dict.fromkeys([*points.axes, "cluster_name"], "exported")  # the page shows these in other ways
        for name in points.table:
            role = roles.get(name, "result")
            if role == "input" and (len(columns) > MOST_COLUMNS or size > MOST_COLUMN_BYTES):
                left_out += 1
                continue
            columns.append(pack_column(points, name, self._rows) | {"role": role})
            size += len(json.dumps(columns[-1]))
            if cut := columns[-1].get("cut"):
                self.limits.append(f"It cuts each text of {name} after {cut:,} characters")
        if left_out:
            self.limits.append(f"It leaves out the last {left_out:,} columns")
        return columns

    def _level(self, level: str) -> Json:
        clusters = self._points.clusters[level].filter(OF_CLUSTERS)
        listed = [{key: value for key, value in row.items() if pd.notna(value)} for row in clusters.to_dict("records")]
        return {"column": level, "clusters": listed}

    def _neighbours(self) -> Json | None:
        """Each point's nearest as positions on the page, with -1 for one that is unknown or not there."""
        points = self._points
        if all(part.neighbours is None for part in points.parts):
            return None
        nearest = np.full((len(points.table), NEIGHBOURS), -1, np.int32)
        for part, start in zip(points.parts, (0, points.n_fitted), strict=False):
            if part.neighbours is not None:
                known = part.neighbours[:, :NEIGHBOURS]
                nearest[start : start + len(known), : known.shape[1]] = known
        position = np.full(len(points.table) + 1, -1, np.int32)
        position[self._rows] = np.arange(len(self._rows))
        return pack(position[nearest[self._rows]], "i4")

    def _genes(self, wanted: Sequence[str]) -> Json | None:
        genes = JoinedGenes(self._points.parts)
        named = []
        for name in wanted:
            try:
                named.append(find_column(name, genes.names))
            except ValueError:  # a slip in a name must not cost a command its fit
                self.limits.append(f"It lacks {name}, as no one gene of the data has that name")
        if not genes.names:
            return None
        names, matrix = genes.fitting(named)
        if len(names) < len(genes.names):
            self.limits.append(f"It holds {len(names):,} of the {len(genes.names):,} genes")
        matrix = matrix if len(self._rows) == matrix.shape[0] else matrix[self._rows]
        only = [[name for name in names if name not in known] for known in reversed(genes.known)]
        return {"names": names, "all": len(genes.names), "only": [*only, []][:2], **pack_genes(matrix)}

    def _thumbnails(self) -> Json | None:
        if all(part.images is None for part in self._points.parts):
            return None
        images = [
            image
            for part, size in zip(self._points.parts, self._points.sizes, strict=True)
            for image in ([None] * size if part.images is None else part.images)
        ]
        small = thumbnails([images[row] for row in self._rows])
        if (held := sum(map(bool, small))) < len(small):
            self.limits.append(f"It has thumbnails of {held:,} of the {len(small):,} images")
        return pack_text([base64.b64encode(jpeg).decode() for jpeg in small])
