"""The page as a notebook widget. Its half in the browser is web/src/widget.ts."""

from typing import Any

import numpy as np

from autodv_exp.plots.page import Page, bundled

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError("the widget needs anywidget: pip install 'autodv-exp[widget]'") from error


class MapWidget(anywidget.AnyWidget):
    """The page of a map, in step with Python.

    Attributes:
        selection: The positions in `atlas.table` of the selected rows. Set it to positions, or to a mask.
        edits: The names that were given in the page, as its file of edits holds them.
    """

    _esm = bundled("widget.js")
    _html = traitlets.Unicode().tag(sync=True)
    # As bytes, since a notebook server refuses messages of over 10 MB.
    selection = traitlets.Any([]).tag(
        sync=True,
        to_json=lambda rows, _: np.asarray(rows, "<i4").tobytes(),
        from_json=lambda packed, _: np.frombuffer(packed, "<i4").tolist(),
    )
    edits = traitlets.Dict().tag(sync=True)

    def __init__(self, page: Page, size: int) -> None:
        self._size = size
        super().__init__(_html=page.html, edits=page.edits_header)

    @traitlets.validate("selection")
    def _as_positions(self, proposal: Any) -> list[int]:
        rows = np.asarray([] if proposal["value"] is None else proposal["value"])
        if rows.dtype == bool and rows.shape == (self._size,):
            return np.flatnonzero(rows).tolist()
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self._size):
            raise ValueError(f"a selection is positions from 0 to {self._size - 1}, or a mask of {self._size} rows")
        return np.unique(rows).tolist()

    def __repr__(self) -> str:
        return f"<Map widget: {len(self.selection):,} of {self._size:,} rows selected>"
