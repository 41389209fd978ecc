"""Lets the command that measures a table write it into the docs, between `<!-- table NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Mapping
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


def write_tables(tables: Mapping[str, str], root: Path = Path()) -> list[Path]:
    """Puts each Markdown text wherever README.md or docs/ marks its name. Returns the pages that mark any."""

    def filled(marked: re.Match[str]) -> str:
        name = marked[1]
        return f"<!-- table {name} -->\n\n{tables[name].strip()}\n\n<!-- end -->" if name in tables else marked[0]

    written = []
    for page in sorted([*root.glob("README.md"), *root.glob("docs/*.md")]):
        text = page.read_text(encoding="utf-8")
        if tables.keys() & MARKED.findall(text):
            write_text(page, MARKED.sub(filled, text))
            written.append(page)
    return written
