"""Names are read as a user would read them, and checked against the rows."""

import re

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autodv_exp import explore
from autodv_exp.explain import variables
from autodv_exp.explain.describe import describe
from autodv_exp.explain.markers import contrast
from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.prepare.pipeline import Pipeline

GROUPS = np.arange(300) % 3


def vectors(groups):
    return np.random.default_rng(0).normal(size=(len(groups), 8)) + 12 * np.eye(8)[groups]


def variables_of(source, groups, **options):
    data = read(source, InputOptions.of(options))
    return variables.variables_of(data, Pipeline.fit(data)[1], groups)


def described(source, groups=GROUPS, **options):
    """The table and the markers of these groups, whatever clusters the rows have."""
    levels, markers = describe(variables_of(source, groups, **options), {"groups": groups}, vectors(groups))
    return levels["groups"], markers


def of_texts(texts, groups=GROUPS):
    return described(pd.DataFrame({"body": texts, "vector": list(vectors(groups))}), groups, text="body")[0]


def random_groups(rng):
    return rng.permutation(np.repeat(np.arange(count := rng.integers(2, 7)), rng.integers(25, 90, count)))


def random_table(rng, groups):
    """Numbers, skewed numbers, flags and categories, which overlap between the groups and have empty cells."""
    shape, columns = (groups.max() + 1, 3), {}
    for at, (means, logs, chances) in enumerate(zip(*(rng.normal(0, 2.5, shape).T for _ in range(3)), strict=True)):
        columns[f"size{at}"], columns[f"cost{at}"] = rng.normal(means[groups]), np.exp(rng.normal(logs[groups]) / 2)
        columns[f"flag{at}"] = (rng.logistic(chances[groups]) > 0).astype(float)
    columns["site"] = np.array(list("pqrs"))[
        (rng.normal(0, 2, (shape[0], 4))[groups] + rng.gumbel(size=(len(groups), 4))).argmax(1)
    ]
    table = pd.DataFrame(columns)
    return table.mask(rng.random(table.shape) < rng.choice([0, 0, 0.1, 0.9], (shape[0], table.shape[1]))[groups])


def holds_in_table(term, table, others):
    if found := re.fullmatch(r"(high|low) (\w+)", term):
        column = table[found[2]]
        halfway = column.groupby(others).agg("median" if abs(column.skew()) > 1 else "mean").mean()
        return column > halfway if found[1] == "high" else column < halfway
    if found := re.fullmatch(r"(not )?(flag\d)", term):
        return table[found[2]] == (0 if found[1] else 1)
    name, said = term.split(" ", 1)
    if said == "is empty" or name == "site":
        return table[name].isna() if said == "is empty" else table[name] == said[2:]
    bounds = [float(number.replace(",", "")) for number in re.findall(r"-?[\d.,]+", said)]
    return table[name].between(-np.inf if "≤" in said else bounds[0], np.inf if "≥" in said else bounds[-1])


def assert_names_hold(clusters, groups, holds):
    """Most names stand without a number. Every name holds for most of its rows, and those for few of any other's."""
    plain = 0
    for cluster, name in enumerate(clusters["name"]):
        if name != f"cluster {cluster}":
            terms = name.removesuffix(f" ({cluster})").split(", ")
            shares = pd.Series(np.asarray(holds(terms, groups != cluster))).groupby(groups).mean()
            assert shares[cluster] > 0.5, name
            if not name.endswith(")"):
                assert shares.drop(cluster).max() < 0.5, name
                plain += 1
    assert plain > len(clusters) / 2
    assert clusters["name"].is_unique


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(12))
def test_the_names_of_a_table_hold_for_most_rows_and_tell_clusters_apart(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng, groups := random_groups(rng))

    def holds(terms, others):
        return np.all([holds_in_table(term, table, others) for term in terms], axis=0)

    assert_names_hold(described(table, groups)[0], groups, holds)


@pytest.mark.parametrize("seed", range(4))
def test_the_names_of_cells_hold_for_most_rows_and_tell_clusters_apart(seed):
    rng = np.random.default_rng(seed)
    groups, genes = random_groups(rng), [f"G{number}" for number in range(300)]
    lineages, types = (np.where(rng.random((7, 300)) < share, fold, 1) for share, fold in ((0.05, 40), (0.02, 15)))
    counts = rng.poisson(rng.lognormal(-2.5, 1, 300) * lineages[groups // 2] * types[groups]).astype(np.float32)
    logs = pd.DataFrame(np.log1p(counts / counts.sum(axis=1, keepdims=True) * 10_000), columns=genes)
    unsorted = sparse.csr_matrix(counts[:, ::-1])[:, np.arange(300)[::-1]]
    clusters = described(anndata.AnnData(unsorted, var=pd.DataFrame(index=genes)), groups)[0]
    assert_names_hold(
        clusters, groups, lambda terms, others: (logs[terms] > logs[terms].groupby(others).mean().mean()).all(axis=1)
    )


def test_a_weak_gene_does_not_replace_the_markers_to_tell_a_small_shallow_neighbour_apart():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [200, 200, 15])
    rates = np.full((3, 200), 1.0)
    rates[[0, 2], :25], rates[1, 25:50], rates[0, 50:], rates[2, 190:] = 30, 30, 1.4, 0
    cells = anndata.AnnData(rng.poisson(rates[groups]).astype(np.float32))
    clusters = described(cells, groups)[0]
    assert set(clusters["name"][0].removesuffix(" (0)").split(", ")) <= set(cells.var_names[:25])


@pytest.mark.parametrize("seed", range(6))
def test_the_phrases_of_a_topic_are_typical_and_one_of_them_tells_it_from_each_other_topic(seed):
    rng = np.random.default_rng(seed)
    groups, words = random_groups(rng), np.array([f"{a}{b}x{b}{a}" for a in "bcdfg" for b in "aeiouy"])
    chances = rng.choice([0.01, 0.06, 0.4, 0.8], (7, len(words)), p=[0.5, 0.3, 0.12, 0.08])
    texts = pd.Series([", ".join(words[rng.random(len(words)) < chances[group]]) + " please" for group in groups])
    for cluster, name in enumerate(of_texts(texts, groups)["name"]):
        held = pd.DataFrame({phrase: texts.str.contains(phrase) for phrase in name.split(", ")})
        shares = held.groupby(groups).mean()
        assert held.any(axis=1)[groups == cluster].mean() > 0.5
        assert shares.loc[cluster].min() >= 0.15
        assert (shares.drop(cluster) <= shares.loc[cluster] * 0.67).any(axis=1).all()


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"mass": rng.normal(4000, 100, 300), "age": rng.normal(40, 2, 300), "site": "Dream"})
    table.loc[GROUPS == 0, "mass"] += 2000
    table.loc[GROUPS == 0, "site"] = "Biscoe"
    table.loc[GROUPS == 1, "age"] -= 25
    return table


def test_columns_are_given_in_their_own_units_with_the_figures_of_pandas(people):
    people.loc[3, "mass"] = np.nan
    clusters, markers = described(people)
    assert set(clusters["name"][0].split(", ")) == {"high mass", "site = Biscoe"}
    assert clusters["name"][1].startswith("low age")
    mass = markers.set_index(["cluster", "feature"]).loc[0, "mass"]
    inside, outside = people["mass"][GROUPS == 0].dropna(), people["mass"][GROUPS != 0]
    pooled = np.sqrt(np.average([inside.var(), outside.var()], weights=[len(inside) - 1, len(outside) - 1]))
    expected = [(inside.mean() - outside.mean()) / pooled, inside.mean(), outside.mean(), 99]
    assert list(mass[["effect", "inside", "outside", "filled"]]) == pytest.approx(expected)
    assert f"mass: {inside.mean():,.0f} vs {outside.mean():,.0f} (filled in 99 of 100)" in clusters["evidence"][0]


def test_a_value_that_few_rows_have_names_nothing_however_empty_its_column_is(people):
    people["finding"], people["cyst size"] = None, np.nan
    people.loc[[0, 3], ["finding", "cyst size"]] = "cyst", 90
    people.loc[[1, 2, 4, 5, 7, 8], ["finding", "cyst size"]] = "none seen", 1
    clusters = described(people)[0]
    assert not (clusters["name"] + clusters["evidence"]).str.contains("cyst").any()


def test_empty_cells_can_name_a_cluster_and_count_in_every_share(people):
    people["reason"] = np.where(GROUPS == 2, None, np.where(GROUPS == 0, "moved", "retired"))
    clusters = described(people)[0]
    assert "reason is empty" in clusters["name"][2]
    assert "reason = moved: 100% vs 0%" in clusters["evidence"][0]


def test_two_values_of_one_category_never_share_a_name(people):
    people["guarantor"] = np.where(GROUPS == 2, np.where(np.arange(300) % 2, "A102", "A103"), "A101")
    assert "A10" not in described(people)[0]["name"][2]


@pytest.mark.parametrize("spelling", [(0, 1), ("no", "yes"), (False, True)])
def test_a_flag_goes_by_its_name(spelling):
    table = pd.DataFrame({"dementia": [spelling[int(group == 0)] for group in GROUPS], "age": np.arange(300) % 41 / 2})
    clusters = described(table, GROUPS.clip(max=1))[0]
    assert list(clusters["name"]) == ["dementia", "not dementia"]
    assert clusters["evidence"][0] == "dementia: 100% vs 0%"


def test_a_long_question_loses_its_middle_in_a_name_and_is_whole_in_the_evidence():
    question = "Which of these films have you seen at a cinema or at home? Please select all that apply: The Third Man"
    clusters = described(pd.DataFrame({question: GROUPS == 0, "age": np.arange(300) % 41 / 2}), GROUPS.clip(max=1))[0]
    assert clusters["name"][0] == "Which of these films have you … all that apply: The Third Man"
    assert clusters["evidence"][0].startswith(question)


def test_a_skewed_column_is_given_by_its_medians(people):
    people["cost"] = np.random.default_rng(0).lognormal(np.where(GROUPS == 2, 11, 8), 1).round(-3)
    clusters, markers = described(people)
    inside, outside = people["cost"][GROUPS == 2].median(), people["cost"][GROUPS != 2].median()
    assert f"cost: median {inside:,.0f} vs {outside:,.0f}" in clusters["evidence"][2]
    for marker in markers[markers["feature"] == "cost"].itertuples():
        assert marker.median_outside == people["cost"][marker.cluster != GROUPS].median()


def test_a_cluster_between_two_others_is_named_by_its_range():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"income": rng.normal(20 + 30 * GROUPS, 3), "noise": rng.normal(size=300)})
    assert re.fullmatch(r"income 4[\d.]+ to 5[\d.]+", described(table)[0]["name"][1])


@pytest.mark.parametrize("columns", [8, 80])
def test_an_array_without_names_gets_numbers_and_typical_rows_or_else_its_labels(columns):
    X = np.pad(vectors(GROUPS), ((0, 0), (0, columns - 8)))
    clusters = described(X)[0]
    assert list(clusters["name"]) == ["cluster 0", "cluster 1", "cluster 2"]
    typical = [int(row) for row in clusters["evidence"][1].partition(": ")[2].split(", ")]
    assert typical[0] == clusters["typical"][1]
    assert list(GROUPS[typical]) == [1, 1, 1]
    assert described(X, label=np.array(["cat", "dog", "eel"])[GROUPS])[0]["name"][1].endswith("= dog")


@pytest.mark.parametrize("sample", [variables.SAMPLE, 100])
def test_texts_beside_vectors_name_the_clusters_by_their_own_phrases(monkeypatch, sample):
    monkeypatch.setattr(variables, "SAMPLE", sample)
    topics = ["my Top-up failed? top up, please", "the refund didn't arrive", "carte bloquée"]
    texts = [f"Hello, {topics[group]} (ticket {row}) {'crypto' * (row % 60 == 0)}" for row, group in enumerate(GROUPS)]
    atlas = explore(pd.DataFrame({"body": texts, "vector": list(vectors(GROUPS))}), text="body")
    clusters = atlas.clusters.iloc[atlas.table["cluster"][:3]]
    assert list(clusters["name"]) == ["top up failed", "refund didn't arrive", "carte bloquée"]
    assert all(topic in example for topic, example in zip(topics, clusters["example"], strict=True))
    assert clusters["evidence"].str.endswith("(from a sample)").all() == (sample == 100)


def test_links_and_html_name_nothing():
    topics = [
        '<div class="note">parcel<br/>&amp;&nbsp;courier</div><style>p {color: red}</style>',
        "invoice https://billing.example.com/view?id=7&amp;page=2 www.example.org/pay",
        "password &amp;amp; &lt;b&gt;login&lt;/b&gt; help@example.com",
    ]
    names = of_texts([topics[group] for group in GROUPS])["name"]
    assert [set(name.split(", ")) for name in names] == [{"parcel", "courier"}, {"invoice"}, {"password", "login"}]


def test_chinese_topics_are_named_by_their_words():
    topics, frames = ["信用卡", "快递", "密码"], ["我的{}有问题", "请问{}怎么办", "{}不能用了", "关于{}的事"]
    assert list(of_texts([frames[row % 4].format(topics[group]) for row, group in enumerate(GROUPS)])["name"]) == topics


def test_phrases_that_under_half_of_a_topic_holds_say_so():
    texts = [("penalty" if row % 5 < 2 else "hello") if group else "recipe" for row, group in enumerate(GROUPS)]
    texts = [text if text != "hello" else f"n{row}" for row, text in enumerate(texts)]
    assert list(of_texts(texts, GROUPS.clip(max=1))["name"]) == ["recipe", "penalty (in 40%)"]


def test_labellings_need_not_nest_and_rows_in_none_count_among_the_others(people):
    levels = {"groups": np.where(GROUPS == 2, -1, GROUPS), "halves": np.arange(300) // 150}
    tables, markers = describe(variables_of(people, GROUPS), levels, vectors(GROUPS))
    assert list(tables["groups"]["size"]) == [100, 100]
    assert list(tables["halves"]["name"]) == ["cluster 0", "cluster 1"]
    age = markers.query("cluster == 1 and feature == 'age'").squeeze()
    assert age["outside"] == pytest.approx(people["age"][GROUPS != 1].mean())


def test_a_contrast_reads_only_its_two_sets_of_rows(people):
    people["serial"] = 1e12 + np.random.default_rng(0).normal(GROUPS)
    found = contrast(variables_of(people, GROUPS), GROUPS == 1, GROUPS == 2).set_index("feature")
    assert list(found.index) == ["age", "serial"]
    by_group = people[["age", "serial"]].groupby(GROUPS)
    effects = (by_group.mean().diff(-1) / np.sqrt(by_group.var().loc[1:].mean())).loc[1]
    assert list(found["effect"]) == pytest.approx(list(effects), rel=1e-3)
    assert contrast(variables_of(people, GROUPS), GROUPS == 1, GROUPS == 3).empty
