"""Lets the command that measures a table write it into the docs, between `<!-- table NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp._utils.storage import write_text

if TYPE_CHECKING:
    import pandas as pd

MARKED = re.compile(r"^<!-- table (\S+) -->\n(?:(?!<!-- table ).*\n)*?<!-- end -->$", re.MULTILINE)


def markdown(table: "pd.DataFrame") -> str:
    """The table without its index. Floats get three decimals, and text stands as it is."""
    cells = table.astype(object).where(table.notna(), "")
    cells = cells.map(lambda cell: f"{cell:.3f}" if isinstance(cell, float) else str(cell))
    return cells.to_markdown(index=False, disable_numparse=True)


def write_tables(
    tables: Mapping[str, str], root: Path = Path(), row_key: Callable[[str], str] | None = None
) -> list[Path]:
    """Puts each Markdown text wherever README.md or docs/ marks its name. Returns the pages that mark any.

    With `row_key`, which names a row by its first cell, the rows that a table does not bring stay as the page has them.
    """

    def filled(marked: re.Match[str]) -> str:
        if (name := marked[1]) not in tables:
            return marked[0]
        table = _with_rows(marked[0], tables[name], row_key) if row_key else tables[name].strip()
        return f"<!-- table {name} -->\n\n{table}\n\n<!-- end -->"

    written = []
    for page in sorted([*root.glob("README.md"), *root.glob("docs/*.md")]):
        text = page.read_text(encoding="utf-8")
        if tables.keys() & MARKED.findall(text):
            write_text(page, MARKED.sub(filled, text))
            written.append(page)
    return written


def _with_rows(old: str, new: str, row_key: Callable[[str], str]) -> str:
    import pandas as pd

    rows: dict[str, list[dict[str, str]]] = {}
    for text in (old, new):
        lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("|")]
        own: dict[str, list[dict[str, str]]] = {}
        for cells in lines[2:]:
            own.setdefault(row_key(cells[0]), []).append(dict(zip(lines[0], cells, strict=True)))
        rows |= own
    return markdown(pd.DataFrame([row for named in rows.values() for row in named]))
