"""A table as people really save it gives the clean table's features, or a message."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": [f"{i:03}" for i in range(24)],
        "größe": RNG.normal(0, 3, 24).round(2),
        "price": RNG.integers(500, 3000, 24),
        "city": RNG.choice(["São Paulo", "Köln"], 24),
        "kind": ["é", "NA", "1.10"] * 8,
    }
)
CLEAN = TABLE.to_csv(index=False)
LINES = CLEAN.splitlines(keepends=True)
EUROPEAN = TABLE.to_csv(index=False, sep=";", decimal=",")


def spelled(column, spell, **options):
    return TABLE.assign(**{column: TABLE[column].map(spell)}).to_csv(index=False, **options)


@pytest.fixture
def load(prepared):
    return lambda content, name="table.csv", label="kind", **options: prepared(content, name, label=label, **options)


SAVED = {
    "semicolons and decimal commas": EUROPEAN,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Survey, 2024\n\n" + CLEAN,
    "padded title": "Survey;;;;\nRows:;24;;;\n;;;;\n" + EUROPEAN,
    "comments": "# a, b, c, d, e\n" + CLEAN + "# end\n",
    "row of units": LINES[0] + ",cm,EUR,,\n" + "".join(LINES[1:]),
    "empty rows": "".join(LINES[:5]) + "\n,,,,\n  \n" + "".join(LINES[5:]) + ",,,,\n\n",
    "header again": "".join(LINES[:9] + LINES[:1] + LINES[9:]),
    "total": CLEAN + "Total,3.5,40000,,\nSource: our own survey\n",
    "spaces": CLEAN.replace(",", " , ").replace("São Paulo", "São\u00a0 Paulo", 2),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 3).replace("Köln", "Ko\u0308ln", 3),
    "header in capitals": LINES[0].upper() + "".join(LINES[1:]),
    "separator at the end": CLEAN.replace("\n", ",\n"),
    "separator at the end of rows only": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "currency and thousands": spelled("price", "${:,}".format),
    "thousands points": spelled("price", lambda n: f"{n:,}".replace(",", "."), sep=";", decimal=","),
    "units and true minus": spelled("größe", lambda x: f"{x} cm".replace("-", "\u2212")),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_features(load, way):
    prepared = load(SAVED[way])
    np.testing.assert_array_equal(prepared.X, load(CLEAN).X)
    assert prepared.X.shape == (24, 3)
    assert list(prepared.labels) == list(TABLE["kind"])
    assert list(prepared.frame[prepared.identifiers[0]]) == list(TABLE["id"])


def test_gzip_parquet_and_workbooks_give_the_same_features(load):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"About": ["Read me"]}).to_excel(writer, sheet_name="Notes")
        TABLE.to_excel(writer, sheet_name="Data", index=False, startrow=2, startcol=1)
        TABLE[:12].to_excel(writer, sheet_name="Pilot", index=False)
    files = {"t.CSV.gz": gzip.compress(CLEAN.encode()), "t.parquet": TABLE.to_parquet(), "t.xlsx": workbook.getvalue()}
    for name, content in files.items():
        np.testing.assert_array_equal(load(content, name).X, load(CLEAN).X)
    assert "Notes, Pilot" in load(files["t.xlsx"], "t.xlsx").notes[0]
    assert len(load(files["t.xlsx"], "t.xlsx", part="pilot").X) == 12
    with pytest.raises(ValueError, match="Notes, Data, Pilot"):
        load(files["t.xlsx"], "t.xlsx", part="Final")


def test_another_encoding_is_asked_for_not_guessed(load):
    with pytest.raises(ValueError, match="--encoding cp1252"):
        load(CLEAN.encode("cp1252"))
    assert list(load(CLEAN.encode("cp1252"), encoding="cp1252").labels) == list(TABLE["kind"])


@pytest.mark.parametrize(("mark", "as_decimal", "as_thousands"), [(",", ",", "."), (".", ".", ",")])
def test_an_ambiguous_mark_is_asked_for_not_guessed(load, mark, as_decimal, as_thousands):
    text = f"a;b\n1{mark}234;5\n987;7\n"
    with pytest.raises(ValueError, match=rf"column 'a', 1\{mark}234 .* --decimal"):
        load(text, label=None)
    assert load(text, label=None, decimal=as_decimal).frame["a"][0] == 1.234
    assert load(text, label=None, decimal=as_thousands).frame["a"][0] == 1234


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("5.1,3.5,1.4\n4.9,3.0,1.3\n4.7,3.2,1.5\n", ["column1", "column2", "column3"], 3),
        ("5.1 3.5\n4.9 3.0\n4.7 3.2\n", ["column1", "column2"], 3),
        ("oops,3.5,1.4\n4.9,3.0,1.3\n4.7,3.2,1.5\n", ["column1", "column2", "column3"], 3),
        ("a,x\nb,y\na,y\nb,x\n", ["column1", "column2"], 4),
        ("first,second\nb,y\na,y\nb,x\n", ["first", "second"], 3),
        ("0,1\n4.9,3.0\n4.7,3.2\n", ["0", "1"], 2),
        (",0,1\n0,4.9,3.0\n1,4.7,3.2\n", ["index", "0", "1"], 2),
        ("country,2019,2020\nChad,4.9,3.0\nPeru,4.7,3.2\n", ["country", "2019", "2020"], 2),
        ("id,5,10,20\n1,4.9,3.0,1\n2,4.7,3.2,2\n", ["id", "5", "10", "20"], 2),
        ('"a" "b"\n"r1" 4.9 3.0\n"r2" 4.7 3.2\n', ["index", "a", "b"], 2),
        ("a,a,\n4.9,3.0,1\n4.7,3.2,2\n", ["a", "a.1", "column3"], 2),
    ],
)
def test_the_header_is_told_from_the_data(load, text, names, n_rows):
    frame = load(text, label=None).frame
    assert (list(frame), len(frame)) == (names, n_rows)


def test_the_header_row_can_be_given(load):
    assert list(load("9,4\n1,2\n3,5\n", label=None, header=1).frame) == ["9", "4"]
    assert len(load("0,1\n1,2\n3,5\n", label=None, header=0).frame) == 3


def test_one_row_is_too_few(load):
    with pytest.raises(ValueError, match="one row"):
        load("".join(LINES[:2]))


def test_a_row_cut_short_is_named(load):
    with pytest.raises(ValueError, match="row 25 has 2 cells where the others have 5"):
        load("".join(LINES[:-1]) + "023,1.")


def test_a_wide_table_of_counts_is_taken_as_cells_either_way_round(load):
    counts = pd.DataFrame(RNG.poisson(0.5, (12, 1000))).add_prefix("gene").rename(index="cell{}".format)
    by_cell, by_gene = load(counts.to_csv(), label=None), load(counts.T.to_csv(), label=None, transpose=True)
    assert by_cell.X.shape == (12, 11)
    np.testing.assert_array_equal(by_cell.X, by_gene.X)
    assert list(by_gene.frame["index"]) == list(counts.index)
