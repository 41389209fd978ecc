from dataclasses import replace

import numpy as np
import pytest
import torch

from autodv_exp.paper.data.packing import PackedBatches, divided, pack
from autodv_exp.paper.data.samples import Augmentation
from autodv_exp.paper.data.subsets import Split
from autodv_exp.paper.graphs.encodings import Encoding

DIGITS = Split(["sklearn_digits"], count=20, min_rows=100, max_rows=200)
SIZES = np.random.default_rng(0).integers(100, 3000, 101).tolist()


def keys(split):
    return [subset.key for subset in split.draw()]


def test_subsets_cover_each_range_of_sizes_and_many_class_counts():
    subsets = DIGITS.draw()
    sizes = np.sort([len(subset.rows) for subset in subsets[:10]])
    assert (abs(sizes - np.arange(105, 200, 10)) <= 5).all()
    classes = {len(np.unique(subset.labels)) for subset in subsets}
    assert len(classes) > 4
    assert classes <= set(range(2, 11))


def test_skip_and_count_cut_one_sequence_without_repeats():
    whole = keys(DIGITS)
    assert len(set(whole)) == 20
    assert keys(replace(DIGITS, skip=5, count=3)) == whole[5:8]
    assert not set(keys(replace(DIGITS, seed=1))) & set(whole)


def test_a_table_below_the_smallest_size_is_one_subset():
    (subset,) = Split(["sklearn_iris"], count=5, min_rows=200, max_rows=300).draw()
    assert len(subset.rows) == 150


def test_named_classes_are_the_only_ones():
    split = replace(DIGITS, datasets=[{"name": "sklearn_digits", "classes": [3, 8]}], count=3)
    assert all(set(subset.labels) == {3, 8} for subset in split.draw())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_rows": 50}, "min_rows <= max_rows"),
        ({"datasets": [{"classes": [1]}]}, "needs a name"),
        ({"datasets": [{"name": "sklearn_iris", "classes": [7]}]}, r"has the classes \[0, 1, 2\]"),
    ],
)
def test_impossible_splits_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        replace(DIGITS, **change).draw()


@pytest.mark.parametrize("ranks", [1, 2, 3, 16])
def test_ranks_take_equal_steps_within_the_budget_and_see_every_graph(ranks):
    samplers = [PackedBatches(SIZES, 18_000, lambda: 3, rank=rank, ranks=ranks) for rank in range(ranks)]
    dealt = [list(sampler) for sampler in samplers]
    assert {len(batches) for batches in dealt} == {len(samplers[0])}
    batches = [[graph for graph, _ in batch] for batches in dealt for batch in batches]
    assert max(sum(SIZES[graph] for graph in batch) for batch in batches) <= 18_000
    assert {graph for batch in batches for graph in batch} == set(range(len(SIZES)))
    assert len(batches) < sum(SIZES) / 18_000 + 1 + ranks


@pytest.mark.parametrize("ranks", [1, 2, 3, 8])
def test_ranks_take_equal_steps_in_validation_and_see_each_graph_once(ranks):
    shares = [divided(5, rank, ranks) for rank in range(ranks)]
    assert {len(share) for share in shares} == {-(-5 // ranks)}
    assert [graph for share in shares for batch in share for graph, _ in batch] == [0, 1, 2, 3, 4]


def test_batches_follow_from_the_epoch():
    def batches(epoch):
        return {frozenset(graph for graph, _ in batch) for batch in PackedBatches(SIZES, 18_000, lambda: epoch)}

    assert batches(0) == batches(0) != batches(1)


def test_a_graph_over_the_budget_names_the_setting():
    with pytest.raises(ValueError, match=r"3,000 rows.*node_budget"):
        pack([10, 3000], 2000)


def test_augmentation_keeps_rows_targets_and_labels_together(sample):
    whole = sample(61)
    part = Augmentation(min_share=0.3)(whole, Encoding(size=4), np.random.default_rng(0))
    rows = torch.cdist(part.target, whole.target, compute_mode="donot_use_mm_for_euclid_dist").argmin(dim=1)
    assert 18 <= len(rows) == part.encodings.shape[1] < 61
    assert torch.equal(part.labels, whole.labels[rows])
    distances = whole.distances[rows][:, rows]
    torch.testing.assert_close(part.distances / part.distances.max(), distances / distances.max())
    flipped = Augmentation(flip=1)(whole, Encoding(size=4), np.random.default_rng(0))
    assert torch.equal(flipped.encodings, -whole.encodings)


def test_dropping_classes_leaves_two_whole_and_all_of_unlabelled_data(sample):
    whole, drop, rng = sample(61), Augmentation(drop=1), np.random.default_rng(0)
    classes, counts = drop(whole, Encoding(size=4), rng).labels.unique(return_counts=True)
    assert len(classes) == 2
    assert torch.equal(counts, whole.labels.bincount()[classes])
    assert len(drop(replace(whole, labels=None), Encoding(size=4), rng).target) == 61
