import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from sklearn.datasets import load_digits

from autodv_exp.fitted import FittedMap
from autodv_exp.layout.orientation import oriented
from autodv_exp.neighbors.space import fit_space

DIGITS = load_digits().data[:600]


def test_a_fitted_map_is_already_the_right_way_up():
    fitted = FittedMap.fit(DIGITS)
    Z = fitted.embedding[fitted.first]
    np.testing.assert_allclose(oriented(Z * [-1, 1], fitted.rows, fitted.space), Z, atol=1e-3)


def test_maps_of_slightly_changed_rows_seldom_come_out_mirrored():
    """Each order of the columns is another draw of the rule's projection. By chance, half would be mirrored."""
    rng, Z, turns = np.random.default_rng(0), FittedMap.fit(DIGITS).embedding, []
    for _ in range(40):
        X, pair = DIGITS[:, rng.permutation(64)], []
        for _ in range(2):
            kept = np.r_[:300, 300 + rng.permutation(300)[:270]]
            space, rows, first, places = fit_space(X[kept], "euclidean")
            pair.append(oriented(Z[kept][first] @ ortho_group.rvs(2, random_state=rng), rows, space)[places[:300]])
        turns.append(np.trace(orthogonal_procrustes(*pair)[0]))
    assert np.mean(np.array(turns) > 1.8) >= 0.85  # a mirror image has 0
