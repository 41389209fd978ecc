from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autodv_exp.prepare import texts
from autodv_exp.prepare.pipeline import Pipeline

TICKETS = pd.DataFrame(
    {"id": ["a", "b", "c"], "body": ["my card is lost", "where is my parcel now", "my card is lost"]}
)
pytestmark = pytest.mark.usefixtures("own_folders")


@pytest.fixture
def encoded(monkeypatch):
    """Puts letter counts in place of the sentence model, and lists the texts that reach it."""
    seen = []

    class Letters:
        def encode(self, chunk, **_):
            seen.extend(chunk)
            return np.array([[text.count(letter) for letter in "aeiou"] for text in chunk])

    monkeypatch.setattr(texts, "_load", lambda encoder: Letters())
    return seen


def test_a_text_is_encoded_once_for_each_model(encoded):
    first = texts.encode(["a", "ee", "a"])
    np.testing.assert_array_equal(first[:, :2], [[1, 0], [0, 2], [1, 0]])
    np.testing.assert_array_equal(texts.encode(["ee", "i"])[0], first[1])
    texts.encode(["a"], "another/model")
    assert encoded == ["ee", "a", "i", "a"]


def test_a_damaged_cache_is_done_without(encoded, tmp_path):
    texts.encode(["a"])
    whole = (cache := next(tmp_path.rglob("*.sqlite"))).read_bytes()
    changed = whole.replace(np.float32([1, 0, 0]).tobytes(), np.float32([0, 1, 0]).tobytes())
    for damaged in (changed, whole[:4096] + bytes(len(whole) - 4096), b"not a database " * 100):
        cache.write_bytes(damaged)
        assert texts.encode(["a"])[0, 0] == 1
    assert encoded == ["a"] * 4


def test_a_column_a_list_and_a_file_of_lines_give_the_same_rows_and_new_rows_the_same_model(
    prepared, encoded, tmp_path
):
    result = prepared(TICKETS, text="Body", encoder="my/model")
    assert (result.text, result.identifiers) == ("body", ["id"])
    pipeline = Pipeline.from_arrays(result.pipeline.to_arrays())
    assert pipeline.steps[0].encoder == "my/model"
    (tmp_path / "lines.txt").write_text("\n".join(TICKETS["body"]))
    TICKETS[["body"]].to_csv(tmp_path / "one.csv", index=False)
    for data, text in (
        (TICKETS, None),
        (list(TICKETS["body"]), None),
        (Path("lines.txt"), "text"),
        (Path("one.csv"), None),
    ):
        np.testing.assert_array_equal(prepared(data, text=text, like=pipeline).X, result.X)


def test_vectors_beside_the_texts_are_mapped_unless_a_model_is_named(prepared, encoded):
    both = TICKETS.assign(embedding=list(np.eye(3)))
    assert prepared(both, text="body").X.shape == (3, 3)
    assert prepared(both, text="body", encoder="my/model").X.shape == (3, 5)


def test_empty_texts_and_other_languages_get_a_warning(prepared, encoded):
    notes = "\n".join(prepared(["Где моя посылка", None, "Карта потеряна"]).notes)
    assert "share one point: 1, first row 2" in notes
    assert "knows English only" in notes


def save_model(folder):
    pytest.importorskip("sentence_transformers")
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "card", "parcel"]
    size = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=8, max_position_embeddings=32, **size)).save_pretrained(folder)
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)


def test_a_model_in_a_folder_gives_unit_vectors_and_reads_long_texts_whole(prepared):
    save_model("model")
    X = prepared(TICKETS, text="body", encoder="model").X
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), 1, rtol=1e-5)
    assert X[0] @ X[1] < X[0] @ X[2]
    long = ["hello " * 260 + end for end in ("card", "parcel")]
    assert not np.allclose(*prepared(long, encoder="model").X)
    np.testing.assert_allclose(*texts.encode(long, "model"), atol=1e-6)


def test_a_model_may_move_but_not_change_under_a_map(prepared):
    save_model("model")
    fitted = prepared(["card", "parcel"], encoder="model")
    Path("model").rename("moved")
    np.testing.assert_allclose(prepared(["card"], like=fitted.pipeline, encoder="moved").X, fitted.X[:1], atol=1e-6)
    save_model("model")
    with pytest.raises(ValueError, match="has changed since the map was made"):
        prepared(["a new card"], like=fitted.pipeline)


def test_a_model_with_further_layers_gives_their_output(prepared):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    save_model("bert")
    SentenceTransformer(modules=[*SentenceTransformer("bert"), Dense(8, 3)]).save("model", create_model_card=False)
    assert prepared(TICKETS, text="body", encoder="model").X.shape == (3, 3)
