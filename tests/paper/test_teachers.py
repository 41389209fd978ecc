from dataclasses import replace

import numpy as np
import pytest
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.tsne import kl_divergence_bh

from autodv_exp import peers
from autodv_exp.metrics.clustering import nmi
from autodv_exp.paper import teachers
from autodv_exp.paper.exact_tsne import exact_gradient
from autodv_exp.paper.teachers import Teacher

QUICK = Teacher(trials=4, tsne_iterations=150, umap_epochs=30, compatibility_layout=False)


@pytest.mark.parametrize(("method", "largest"), [("tsne", 20), ("umap", 60)])
def test_the_search_keeps_its_best_trial_and_finds_neighbours_once(blobs, monkeypatch, method, largest):
    searches, real = [], teachers.NearestNeighbors
    monkeypatch.setattr(teachers, "NearestNeighbors", lambda **settings: searches.append(1) or real(**settings))
    X, labels = blobs(61)
    teacher = replace(QUICK, method=method)
    lesson = teacher.teach(X, labels)
    settings, scores = zip(*lesson.trials, strict=True)
    assert len(searches) == 1
    assert len(set(settings)) == 4
    assert 2 <= min(settings) <= max(settings) <= largest
    assert lesson.nmi == max(scores) == nmi(lesson.Z, labels) > 0.9
    np.testing.assert_array_equal(teacher.teach(X, labels).Z, lesson.Z)


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_a_starred_score_is_never_below_the_defaults(method):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=50)
    X = (2 * np.eye(8)[labels] + rng.normal(size=(50, 8))).astype(np.float32)  # hard, so that maps differ in score
    default = getattr(peers, method)(X)
    starred = replace(QUICK, method=method, trials=3, exact_tsne=True).in_full()
    lesson = starred.teach(X, labels)
    assert lesson.nmi >= lesson.trials[0][1] == nmi(default, labels)
    assert len({score for _, score in lesson.trials}) == 3
    assert (starred.tsne_iterations, starred.umap_epochs, starred.compatibility_layout) == (750, 500, True)
    np.testing.assert_array_equal(replace(starred, trials=1).teach(X, labels).Z, default)


@pytest.mark.parametrize("n_components", [2, 3])
def test_the_exact_gradient_is_that_of_barnes_hut_with_every_cell_opened(blobs, n_components):
    P = PerplexityBasedNN(blobs()[0], perplexity=5).P
    Z = np.random.default_rng(0).normal(size=(61, n_components))
    expected = kl_divergence_bh(Z, P, dof=1, bh_params={"theta": 0})[1]
    np.testing.assert_allclose(exact_gradient(Z, P)[1], expected, atol=1e-7)


@pytest.mark.parametrize("method", ["tsne", "umap", "pca"])
def test_fixed_teachers_need_no_labels(blobs, method):
    X, labels = blobs()
    lesson = replace(QUICK, method=method, trials=0, setting=10, n_components=3).teach(X)
    assert lesson.Z.shape == (len(X), 3)
    assert (lesson.nmi, lesson.setting) == (None, None if method == "pca" else 10)
    assert nmi(lesson.Z, labels) > 0.9


@pytest.mark.parametrize("labels", [None, np.zeros(61, int)])
def test_a_search_without_classes_names_the_way_out(blobs, labels):
    with pytest.raises(ValueError, match=r"data\.teacher\.trials"):
        QUICK.teach(blobs(61)[0], labels)


def test_the_recipe_holds_only_what_shapes_the_map():
    umap = replace(QUICK, method="umap")
    assert replace(umap, compatibility_layout=True).recipe() != umap.recipe()
    assert replace(umap, trials=5).recipe() != umap.recipe()
    assert replace(umap, tsne_iterations=1, min_nmi=0.5).recipe() == umap.recipe()
    assert replace(umap, default_first=True).recipe() != umap.recipe() == replace(umap, exact_tsne=True).recipe()
    assert replace(QUICK, exact_tsne=True).recipe() != QUICK.recipe()
    assert "umap-learn" in umap.recipe()
