"""A cluster's name: a few terms that hold for most of its rows, and that tell it from its neighbours.

Genes and columns hold together: a row must meet every term. Texts word one topic in many ways, so a row need hold
only one of the phrases, and each must be typical.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from autodv_exp.explain.markers import Marker, decimals, written
from autodv_exp.explain.phrases import overlap
from autodv_exp.explain.variables import Variables

TERMS = {"genes": 3, "phrases": 3, "columns": 2}  # a name takes one more where it needs it
MOST = 0.6  # the share of its rows that a name holds for; above a half, so that it is so also where a sample is read
TYPICAL = 0.15  # the share of a topic's rows that each of its phrases is in
FEWEST = 1 / 3  # where no few phrases are in most of a topic's rows, the name gives their share, down to this
RARER = 2 / 3  # a name tells a neighbour apart if it is so much rarer there, and holds for under half of it
CLEAR_GENE = 0.8  # the least Cohen's d of a gene that is no top marker. Among thousands, some weak one always tells
FRONT, END = 32, 36  # the letters that are kept of a longer column name, such as a survey's question and its item
RANGE = 0.05  # the share of the rows that a range leaves out at each end


class Term(NamedTuple):
    text: str
    column: int
    holds: np.ndarray  # for each row that was read
    strength: float  # against all other rows; 0 for a term that serves only to tell a neighbour apart


class Name(NamedTuple):
    text: str  # empty for a cluster that nothing names
    columns: list[int]
    told: np.ndarray  # for each neighbour, and last for all other rows, whether it tells the cluster from them
    share: float = 0  # of the cluster's rows, that it holds for

    @property
    def quality(self) -> tuple[bool, int]:
        return self.share >= MOST, self.told.sum()

    @property
    def is_perfect(self) -> bool:
        return self.quality == (True, len(self.told))


def choose_name(
    variables: Variables,
    markers: Mapping[int, Marker],
    strengths: Mapping[int, float],
    sample: Sequence[np.ndarray],
    ranges: Collection[int] = (),
) -> Name:
    """The best name that these markers give. The columns in `ranges` may be given by their bounds.

    `sample` has rows of the cluster, of each neighbour, and last of all others.
    """
    counts, terms = np.array([len(rows) for rows in sample]), []
    sides = np.repeat(np.diag(1 / counts.clip(min=1)).astype(np.float32), counts, axis=1)  # times `holds`, the shares
    block = variables.block(np.concatenate(sample), np.array(list(markers), int))
    for (column, marker), values in zip(markers.items(), block.T, strict=True):
        strength, is_number = strengths.get(column, 0), variables.kind == "columns" and not variables.is_share[column]
        name, (inside, outside) = _shortened(marker.feature), marker.usual
        if variables.kind == "genes" and not strength and marker.effect < CLEAR_GENE:
            continue
        if inside > outside and (strength or not is_number):
            terms.append(Term("high " * is_number + name, column, values > (inside + outside) / 2, strength))
        elif is_number and strength:
            terms.append(Term(f"low {name}", column, values < (inside + outside) / 2, strength))
        if is_number and column in ranges:
            terms.append(_range(name, column, values, counts[0]))

    best = Name("", [], np.zeros(len(sample) - 1, bool))
    for strong in (TERMS[variables.kind], 1, 0) if ranges else (TERMS[variables.kind],):
        found = _greedy_name(variables.kind, terms, sides, strong) if terms and not best.is_perfect else None
        if found and found.quality > best.quality:
            best = found
    return best


def _greedy_name(kind: str, terms: Sequence[Term], sides: np.ndarray, strong: int) -> Name | None:
    """The first `strong` terms are those that best set the cluster apart, and the others tell neighbours from it."""
    holds, strength = np.array([term.holds for term in terms], np.float32).T, np.array([t.strength for t in terms])
    alone, together = sides @ holds, kind != "phrases"
    merit = np.where(_told(alone, under=1)[-1], strength / (strength.max() or 1), 0)
    free = alone[0] >= MOST if together else (alone[0] >= TYPICAL) & (merit > 0)
    told, covered = np.zeros(len(sides) - 1, bool), np.full(len(holds), together, np.float32)
    said: dict[int, int] = {}  # each column's term, so that its range replaces its "high" or "low"
    for step in range(TERMS[kind] + 1):
        joined = covered[:, None] * holds if together else np.maximum(covered[:, None], holds)
        shares = sides @ joined
        telling = _told(shares if together else alone) & ~told[:, None]
        need = telling.sum(axis=0) / max(1, (~told).sum())
        if together:
            free &= shares[0] >= MOST
        elif (share := sides[0] @ covered) < MOST:
            need += shares[0] - share
        strongest = free & (merit > 0) & (step < (TERMS[kind] if told.all() else strong))
        worth = np.where(strongest, merit + need / 2, 0) if strongest.any() else free * need * (2 + merit)
        if worth[best := int(worth.argmax())] <= 0:
            break
        said[terms[best].column], told, covered, free[best] = best, told | telling[:, best], joined[:, best], False
        if not together:
            free[free] = [not overlap(terms[best].text, terms[at].text) for at in np.flatnonzero(free).tolist()]
    text = ", ".join(terms[at].text for at in said.values())
    if together:
        told = _told(sides @ holds[:, list(said.values())].prod(axis=1))
    share = MOST if together else sides[0] @ covered  # of terms that hold together, only so much is asked
    if share < FEWEST or not (told.all() or (told[-1] and merit[list(said.values())].any())):
        return None
    return Name(text if share >= MOST else f"{text} (in {share:.0%})", list(said), told, share)


def distinct(names: Sequence[Name]) -> list[str]:
    """A name that does not tell its cluster from every other gets the cluster's number."""
    texts, taken = [], set()
    for number, name in enumerate(names):
        terms = frozenset(name.text.split(", "))
        if not name.text:
            texts.append(f"cluster {number}")
        else:
            texts.append(name.text if name.told.all() and terms not in taken else f"{name.text} ({number})")
        taken.add(terms)
    return texts


def _shortened(name: str) -> str:
    if len(name) <= FRONT + END + 3:
        return name
    return f"{name[:FRONT].rsplit(' ', 1)[0]} … {name[-END:].split(' ', 1)[-1]}"


def _told(shares: np.ndarray, under: float = 0.5) -> np.ndarray:
    """For each other side and each term, whether the term tells the cluster from it."""
    return (shares[1:] < under) & (shares[1:] <= RARER * shares[0])


def _range(name: str, column: int, values: np.ndarray, size: int) -> Term:
    """Round bounds around nearly all of the cluster's values. One that leaves out hardly any other row is dropped."""
    own = np.sort(values[:size][~np.isnan(values[:size])])
    if not len(own):
        return Term(name, column, np.zeros(len(values), bool), 0)
    bounds = own[[int(RANGE * len(own)), -1 - int(RANGE * len(own))]]
    width = np.ptp(bounds) or abs(bounds[0]) / 1000
    low, high = bounds.round(decimals(width))
    lowest, highest = written(low, width), written(high, width)
    if low == high:
        return Term(f"{name} = {lowest}", column, values == low, 0)
    if (values[size:] > high).mean() <= RANGE:
        return Term(f"{name} ≥ {lowest}", column, values >= low, 0)
    if (values[size:] < low).mean() <= RANGE:
        return Term(f"{name} ≤ {highest}", column, values <= high, 0)
    return Term(f"{name} {lowest} to {highest}", column, (low <= values) & (values <= high), 0)
