"""Columns that are axes of one space, whose relative scale means something: components, or an embedding."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from autodv_exp.prepare.weighing.order import deviation, mean

NUMBERED = re.compile(r"(.*?)[\W_]*(\d{1,6})\W*")
AXES = re.compile(
    r"(?i)(.*[\W_])?(pca?|ica?|ld|dc|svd|lsi|mds|umap|t.?sne|harmony|comp(onent)?|latent|emb(ed(ding)?)?)"
)
FEWEST_COMPONENTS, FEWEST_EMBEDDED = 5, 64  # to be known by their values


def spaces(names: Sequence[str], columns: np.ndarray, related: np.ndarray) -> Iterator[np.ndarray]:
    """The positions of each family of numbered columns, such as PC1 to PC50, that its name or values show to be one."""
    families = defaultdict(list)
    for position, name in enumerate(names):
        if numbered := NUMBERED.fullmatch(name):
            families[numbered[1]].append((int(numbered[2]), position))
    for stem, members in families.items():
        which = np.array([position for _, position in sorted(members)])
        named = len(which) > 1 and AXES.fullmatch(stem)
        if named or _are_components(columns[which]) or _is_embedding(columns[which], related[which]):
            yield which


def _are_components(columns: np.ndarray) -> bool:
    """Centred, uncorrelated, and ever narrower; all of that loosely, since the rows may be a sample."""
    if len(columns) < FEWEST_COMPONENTS:
        return False
    centres, widths = mean(columns)[:, 0], deviation(columns)[:, 0]
    narrowing = np.corrcoef(np.argsort(-widths), np.arange(len(widths)))[0, 1] > 0.85 and widths[0] > 1.3 * widths[-1]
    if not narrowing or np.median(np.abs(centres) / widths) > 0.25:
        return False
    correlations = np.corrcoef(np.nan_to_num(columns[:20] - centres[:20, None]))
    return bool(np.median(np.abs(correlations[np.triu_indices(len(correlations), 1)])) < 0.1)


def _is_embedding(columns: np.ndarray, related: np.ndarray) -> bool:
    """Many columns of like width and of both signs, most of which depend on others."""
    if len(columns) < FEWEST_EMBEDDED:
        return False
    narrow, wide = np.quantile(deviation(columns), [0.1, 0.9])
    return bool(wide < 3 * narrow and 0.3 < (columns < 0).mean() < 0.7 and related.mean() > 0.5)
