"""From raw texts to named topics: `explore` beside BERTopic, by their agreement with labels and by their names."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from tqdm import tqdm

import zoo
from autodv_exp import peers
from autodv_exp.atlas import explore
from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.differences import OURS, beside_ours
from autodv_exp.evaluation.benchmark.methods import result
from autodv_exp.prepare.texts import encode
from zoo.texts import Texts

SETS = ("text_banking77", "text_clinc150", "text_stackoverflow")
MOST_ROWS = 3000
TERMS = 3  # of BERTopic's, as many as a name of AutoDV's has at most


def autodv(texts: np.ndarray) -> np.ndarray:
    """Like each of the methods, a row for each text: its topic's number, which is -1 for none, and name."""
    table = explore(texts.tolist(), device="cpu").table
    return np.array([table["cluster"], table["cluster_name"].astype(str)], str).T


def bertopic(texts: np.ndarray, reducer: AutoDV | None = None) -> np.ndarray:
    topics, terms = peers.bertopic(texts.tolist(), encode(texts.tolist()), reducer)
    return np.array([(topic, ", ".join(terms[topic][:TERMS])) for topic in topics], str)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    OURS: autodv,
    "BERTopic": bertopic,
    f"{OURS} in BERTopic": lambda texts: bertopic(texts, AutoDV(n_components=5, metric="cosine", device="cpu")),
}


def run(data: Path | None) -> pd.DataFrame:
    """A row for each set and method. Unassigned rows count as one more topic."""
    rows = []
    for name in tqdm(zoo.available(SETS, data=data), desc="Topics", disable=None):
        source = zoo.source(name)
        assert isinstance(source, Texts)
        table = source.read(zoo.Store(data, True))
        table = table.iloc[np.random.default_rng(0).permutation(len(table))[:MOST_ROWS]]
        texts, labels = np.array(table["text"].tolist()), table["label"]
        for method, find in METHODS.items():
            numbers, names = result(method, find, texts).T
            topics = numbers.astype(int)
            line = {"case": name, "method": method, "topics": len(np.unique(topics[topics >= 0]))}
            line |= {"ami": adjusted_mutual_info_score(labels, topics), "ari": adjusted_rand_score(labels, topics)}
            rows.append(line | {"unassigned": (topics < 0).mean()} | fit_of_names(texts, topics, names))
    return pd.DataFrame(rows)


def fit_of_names(texts: np.ndarray, topics: np.ndarray, names: np.ndarray) -> dict[str, float]:
    """Means over the topics: the share of a topic's texts that hold a term of its name, and of such texts in it."""
    words, fits = pd.Series([_words(text, "") + _words(text, " ") for text in texts]), []
    for topic in np.unique(topics[topics >= 0]):
        own = topics == topic
        terms = re.sub(r" \(.*\)$", "", names[own][0]).split(", ")  # without a remark such as "(in 41%)"
        held = words.str.contains("|".join(_words(term, " ") for term in terms)).to_numpy()
        fits.append({"covered": held[own].mean(), "specific": held[own].sum() / max(held.sum(), 1)})
    return {str(name): value for name, value in pd.DataFrame(fits).mean().items()}


def _words(text: str, mark: str) -> str:
    """With spaces around the words, and `mark` for other signs: BERTopic reads "top-up" as one word, AutoDV as two."""
    words = re.sub(r"[^\w\s]", mark, text.lower()).split()
    return f" {' '.join(words)} "


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.set_index(["case", "method"])


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    titles = {"ami": "AMI", "ari": "ARI", "unassigned": "Unassigned", "covered": "Covered", "specific": "Specific"}
    each = runs.rename(columns={"case": "Texts", "method": "Method", "topics": "Topics"} | titles)
    return {"topics": beside_ours(runs, titles, digits=2), "topics_by_set": each}
