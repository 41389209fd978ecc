"""The pages of a profile's studies as one HTML file that needs no network."""

import base64
import html
from pathlib import Path

from markdown_it import MarkdownIt

from autodv_exp._utils.storage import write_text
from autodv_exp.evaluation.studies.runner import known

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 100rem; padding: 0 1rem }
table { border-collapse: collapse; display: block; font-size: 13px; overflow-x: auto; white-space: nowrap }
td, th { border-bottom: 1px solid #ddd; padding: .2rem .5rem }
img { max-width: 100% }
nav a { margin-right: .6rem }
"""


def write_report(folder: Path) -> Path:
    order = {name: place for place, name in enumerate(known())}
    pages = sorted(folder.glob("*.md"), key=lambda page: (order.get(page.stem, len(order)), page.stem))
    if not pages:
        raise ValueError(f"{folder} holds no results. Run a study first, such as: make table2")
    links = " ".join(f'<a href="#{html.escape(page.stem)}">{html.escape(page.stem)}</a>' for page in pages)
    sections = "".join(f'<section id="{html.escape(page.stem)}">{_render(page)}</section>' for page in pages)
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>AutoDV results</title><style>{STYLE}</style>'
    write_text(folder / "report.html", f"{head}<nav>{links}</nav>{sections}</html>")
    return folder / "report.html"


def _render(page: Path) -> str:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(page.read_text(encoding="utf-8"))
    pictures = {markdown.normalizeLink(path.name): path for path in page.parent.glob("*.png")}
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        picture = pictures.get(str(image.attrs["src"]))
        image.attrs["src"] = (
            "data:image/png;base64," + base64.b64encode(picture.read_bytes() if picture else b"").decode()
        )
    return markdown.renderer.render(tokens, markdown.options, {})
