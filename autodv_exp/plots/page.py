"""A map as one HTML page that needs no network: the data, and the bundle that is built from web/."""

import html
import json
import re
from importlib.resources import files
from pathlib import Path

import numpy as np

from autodv_exp._utils.storage import write_text
from autodv_exp.files.write import FORMULA
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.metrics.trust import MEANINGS
from autodv_exp.plots.colours import GREY, PALETTE, PLAIN, SCALE
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.packing import BLOCK, Json, pack, pack_column, pack_genes, pack_text, thumbnail
from autodv_exp.plots.points import Points

MOST_POINTS = 2_000_000
MOST_COLUMNS = 2000
MOST_COLUMN_BYTES = 200_000_000  # a browser's strings end at 512 MB, and the page's data is one
MOST_GENES, MOST_GENE_CELLS = 2000, 20_000_000  # besides the markers
MOST_THUMBNAILS = 50_000
NEIGHBOURS = 10


class Page:
    """The page of a map. A notebook shows it inline. `limits` has a sentence for all that was kept off it."""

    def __init__(self, content: MapContent) -> None:
        self.limits: list[str] = []
        self._points = points = Points(content)
        self._rows = self._choose_rows()
        data = {
            "title": content.title,
            "size": len(self._rows),
            "fitted": int((self._rows < points.n_fitted).sum()),
            "block": BLOCK,
            "columns": self._columns(),
            "axes": points.axes,
            "colourBy": points.default_colour,
            "levels": [self._level(level) for level in points.clusters],
            "neighbours": self._neighbours(),
            "genes": self._genes(content),
            "allGenes": len({*content.genes.markers, *content.genes.others}) if content.genes else 0,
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
        bundle = files("autodv_exp.plots") / "bundle"
        parts = {name: (bundle / name).read_text("utf-8") for name in ("page.js", "page.css", "LICENSES.txt")}
        parts["data"] = json.dumps(data).replace("<", r"\u003c")  # so that no text can close its <script> element
        template = (files("autodv_exp.plots") / "page.html").read_text("utf-8")
        self.html = re.sub(r"\{\{([\w.]+)\}\}", lambda slot: parts[slot[1]], template)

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
        if left_out:
            self.limits.append(f"It leaves out the last {left_out:,} columns")
        return columns

    def _level(self, level: str) -> Json:
        clusters = self._points.named_clusters(level).reindex(
            columns=["name", "size", "anchor", "radius", "kind", "evidence"]
        )
        clusters = clusters.assign(position=[self._points.coordinates[row, :3].tolist() for row in clusters["anchor"]])
        return {"column": level, "clusters": clusters.drop(columns="anchor").fillna("").to_dict("records")}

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

    def _genes(self, content: MapContent) -> list[Json]:
        if content.genes is None:
            return []
        markers = dict.fromkeys(content.genes.markers)
        others = [name for name in dict.fromkeys(content.genes.others) if name not in markers]
        names = [*markers, *others[: min(MOST_GENES, MOST_GENE_CELLS // len(content.coordinates))]]
        rows = self._rows[self._rows >= self._points.n_fitted] - self._points.n_fitted
        matrix = content.genes.read(names)
        matrix = matrix if len(rows) == matrix.shape[0] else matrix[rows]
        genes = pack_genes(names, matrix, len(self._rows) - len(rows))
        return [gene | {"marker": gene["name"] in markers} for gene in genes]

    def _thumbnails(self) -> Json | None:
        paths = [
            path
            for part, size in zip(self._points.parts, self._points.sizes, strict=True)
            for path in ([None] * size if part.images is None else part.images)
        ]
        pictured = [at for at, row in enumerate(self._rows) if paths[row]]
        if not pictured:
            return None
        if len(pictured) > MOST_THUMBNAILS:
            self.limits.append(f"It has thumbnails of {MOST_THUMBNAILS:,} of the {len(pictured):,} images")
        side, cells = 128 if len(pictured) <= 5000 else 64, [""] * len(self._rows)
        for at in np.array(pictured)[sample_rows(len(pictured), MOST_THUMBNAILS)]:
            cells[at] = thumbnail(paths[self._rows[at]], side)
        return pack_text(cells)


def write_page(path: str | Path, content: MapContent) -> list[str]:
    """Writes the page, and returns a sentence for each limit that kept something off it."""
    page = Page(content)
    page.save(path)
    return page.limits
