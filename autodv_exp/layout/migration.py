"""Turns layout weights of formats 1 and 2 into today's. The edge network predicts exactly what it did.

Both held weights for the refinement, whose training added nothing. Today's fixed ones take their place.
"""

from collections.abc import Mapping

import numpy as np

from autodv_exp.layout import edge_network, landmarks
from autodv_exp.layout.edge_network import REGIMES
from autodv_exp.layout.graph import EDGE_FEATURES
from autodv_exp.layout.landmarks import CONTEXT, KNOTS, SLOPE_KNOTS
from autodv_exp.layout.layers import Settings, interpolation

Arrays = Mapping[str, np.ndarray]

CONTEXT_1 = ("log_rows", "mid_range_same_class", "flatness", "over_two_dimensions")
SETTINGS_1 = (
    *("class_attraction", "class_fade", "detail_attraction", "detail_fade", "radius", "repulsion", "anchor"),
    *("gravity", "rim", "step", "damping", "momentum"),
)
IS_NOISE = np.array([name == "noise" for name in REGIMES])


def migrated(weights: Arrays, version: int) -> dict[str, np.ndarray]:
    converted = {1: _from_format_1, 2: _from_format_2}.get(version, dict)(weights)
    return {name: np.ascontiguousarray(value, np.float32) for name, value in converted.items()}


def _from_format_1(stored: Arrays) -> Arrays:
    """It decided once whether a data set has classes. The probability of none becomes every row's regime `noise`."""
    weights = {name: 0 * value for name, value in edge_network.initial_weights(np.random.default_rng(0)).items()}
    for name in weights.keys() & stored.keys():
        weights[name][: len(stored[name])] = stored[name]  # features that came later are not read
    same_class_bias, classes_bias = stored["edges.head_bias"]
    weights |= {
        "edges.same_class": stored["edges.head"],
        "edges.same_class_bias": np.array([same_class_bias]),
        "edges.rows.whole": stored["edges.set_pooled"],
        "edges.rows.set": stored["edges.set_plain"],
        "edges.regimes": np.outer(-3 * stored["edges.set_head"], IS_NOISE),
        "edges.regimes_bias": np.where(IS_NOISE, -3 * classes_bias, -20),
    }
    layout = {f"landmarks.{name}": value for name, value in _layout_of_format_1(stored).items()}
    return weights | landmarks.initial_weights() | layout


def _layout_of_format_1(stored: Arrays) -> Arrays:
    """Its edge weights, schedule and contraction for data with classes. What it lacked was set on the validation cases.

    An anchored early exaggeration stands in for the first quarter of its schedule, an anchor term for its gravity, and
    a weak class spring for its second schedule, which was for data with no classes.
    """

    def later(old: np.ndarray, knots: int) -> dict[str, np.ndarray]:
        places = interpolation(len(old), 4 * knots)[np.linspace(knots, 4 * knots - 1, knots).round().astype(int)]
        return dict(zip(SETTINGS_1, np.tensordot(places, old, 1).swapaxes(0, 1), strict=True))

    knots = later(stored["sketch.classes.knots"], KNOTS) | {
        "anchor": np.full(KNOTS, -1),
        "crowding": np.full(KNOTS, -2.5),
    }
    slopes = np.zeros((SLOPE_KNOTS, len(Settings._fields), len(CONTEXT)))
    for name, values in later(stored["sketch.classes.slopes"], SLOPE_KNOTS).items():
        if name in Settings._fields:
            slopes[:, Settings._fields.index(name), list(map(CONTEXT.index, CONTEXT_1))] = values
    powers, classes, plain = (stored[f"sketch.{name}"] for name in ("classes.powers", "classes.gather", "plain.gather"))
    return {
        "early.rows.bias": np.array([[0.6], [0.2]]),
        "opening.edges.same_class": powers[:, :1],
        "opening.edges.features": np.pad(powers[:, 1:], ((0, 0), (0, len(EDGE_FEATURES) + 1 - powers.shape[1]))),
        "opening.rows.regimes": np.outer([0, -3, 0], IS_NOISE),
        "opening.knots": np.stack([knots[name] for name in Settings._fields], axis=1),
        "opening.slopes": slopes,
        "contraction.edges.same_class": np.array([[4]]),
        "contraction.rows.bias": classes[None],
        "contraction.rows.regimes": np.outer(plain - classes, IS_NOISE),
    }


def _from_format_2(stored: Arrays) -> Arrays:
    """It held the outputs of all phases side by side.

    Its early exaggeration also leaned slightly on the context, and its edge weights there on the regimes. Those terms
    are taken at their usual values, which are 0.
    """
    old = {name.removeprefix("landmarks."): value for name, value in stored.items()}
    early = old["early"][:, None]  # attraction, anchor, the same-class probability, then the class features
    weights = {
        "early.edges.same_class": early[2:3],
        "early.edges.class_features": early[3:].T,
        "early.rows.bias": early[[1, 0]],
        "early.rows.regimes": old["early_from_regimes"].T[[1, 0]],
        "opening.knots": old["knots"],
        "opening.slopes": old["slopes"],
    }
    for phase, of_edges, of_rows in (("opening", [0, 1], [2, 0, 1]), ("contraction", [2], [3])):
        weights |= {
            f"{phase}.edges.same_class": old["from_same_class"][of_edges, None],
            f"{phase}.edges.features": old["from_features"].T[of_edges],
            f"{phase}.edges.states": old["from_edge_states"].T[of_edges],
            f"{phase}.rows.bias": old["row_bias"][of_rows, None],
            f"{phase}.rows.regimes": old["from_regimes"].T[of_rows],
            f"{phase}.rows.states": old["from_row_states"].T[of_rows],
        }
    kept = {name: value for name, value in stored.items() if not name.startswith(("landmarks.", "refinement."))}
    return kept | {f"landmarks.{name}": value for name, value in weights.items()}
