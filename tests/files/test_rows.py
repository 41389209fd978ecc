"""Every row of a file is mapped, or left out with a reason, and nothing else becomes a row."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

SEEDED = settings(
    max_examples=40, derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


def said(result):
    return "\n".join(result.notes)


def with_notes(table, notes, column=7, separator=","):
    table = table.copy()
    table.insert(column, "note", [notes.get(row, "fine") for row in range(len(table))])
    return "".join(separator.join(map(str, row)) + "\n" for row in [table.columns, *table.to_numpy()])


@pytest.mark.parametrize("column", [0, 3, 7])
@pytest.mark.parametrize(
    "notes", [{99: '"6 inch'}, {99: '"6 inch', 100: '"8 inch'}, {99: '"6 inch', 200: '8"'}, {99: '"', 150: '"fine"'}]
)
def test_a_stray_quote_is_named_and_a_flag_settles_it(prepared, table, notes, column):
    text = with_notes(table, notes, column)
    with pytest.raises(ValueError, match=r"row 101 has a quote .* --quote none"):
        prepared(text)
    assert list(prepared(text, quote="none").frame["id"]) == list(table["id"])


@pytest.mark.parametrize("note", ["Dear Sir,\nthanks, and\nregards, Ann", "a\n\nb", 'say "hi",\r\nthen', "x" * 200_000])
def test_a_properly_quoted_cell_may_span_lines(prepared, table, note):
    notes = table.assign(note=[note] + ["fine"] * 299)
    assert len(prepared(notes.to_csv(index=False)).X) == 300
    assert len(prepared(notes[["a", "note"]].to_csv(index=False)).X) == 300


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("levels", [2, 3])
def test_levels_of_column_names_are_not_rows(prepared, table, tmp_path, name, levels):
    wide = table.set_index("id")
    wide.columns = pd.MultiIndex.from_arrays([["top"] * 6, ["meta", *"xxxyy"], wide.columns][-levels:])
    (wide.to_csv if name == "t.csv" else wide.to_excel)(tmp_path / name)
    result = prepared(tmp_path / name, label="group")
    np.testing.assert_array_equal(result.X, prepared(table, label="group").X)
    assert list(result.frame["id"]) == list(table["id"])


@pytest.mark.parametrize("numbers", [True, False])
def test_a_surveys_questions_and_codes_are_not_rows(prepared, table, numbers):
    table = (
        table if numbers else table.assign(**(table[list("abcde")] > 20).replace({True: "Agree", False: "Disagree"}))
    )
    extra = [[f"How much of {name}, from 1 to 5?" for name in table], [json.dumps({"ImportId": n}) for n in table]]
    result = prepared(pd.concat([pd.DataFrame(extra, columns=table.columns), table]).to_csv(index=False))
    np.testing.assert_array_equal(result.X, prepared(table).X)
    assert "row 2, 3" in said(result)


@pytest.mark.parametrize("first", ["s0,,,,,,", "s0,red,ND,ND,ND,ND,ND", "s0,red,<1,<1,<1,<1,<1"])
def test_a_first_row_without_measurements_is_a_row(prepared, table, first):
    header, _, rest = table.to_csv(index=False).split("\n", 2)
    assert len(prepared(f"{header}\n{first}\n{rest}").X) == 300


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    "rows",
    [
        {"Total": "sum", "SD": "std"},
        {"Mean:": "mean", "Std. Dev.": "std", "min": "min", "Max": "max", "n": "count", "Median": "median"},
        {"Итого": "sum"},
    ],
)
def test_summary_rows_are_left_out_with_a_note(prepared, table, rows, grouped, form):
    table = table if grouped else table.drop(columns="group")
    summary = table[list("abcde")].agg(list(rows.values())).round(2).assign(id=list(rows))
    result = prepared(getattr(pd.concat([table, summary]), f"to_{form}")(index=False), f"t.{form}")
    np.testing.assert_array_equal(result.X, prepared(table).X)
    assert f"sum up the others ({len(rows)})" in said(result)


def test_subtotals_are_left_out_wherever_they_stand(prepared, table):
    parts = [
        pd.concat([rows, rows[list("abcde")].agg(["sum"]).assign(group=f"{name} Total")])
        for name, rows in table.groupby("group", sort=False)
    ]
    np.testing.assert_array_equal(prepared(pd.concat(parts).to_csv(index=False)).X, prepared(table).X)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("name", ["Average", "Total", "SD", "Max", "Total Recall"])
def test_an_ordinary_last_row_is_mapped_whatever_its_name(prepared, table, name, grouped):
    table.loc[299, "id"] = name
    assert len(prepared((table if grouped else table.drop(columns="group")).to_csv(index=False)).X) == 300


def test_a_dataframe_keeps_its_rows_or_is_refused(prepared, table):
    table.loc[300] = ["Total", None, *table[list("abcde")].sum()]
    with pytest.raises(ValueError, match=r"remove those .* sum up the others \(1\): Total"):
        prepared(table)


@pytest.mark.parametrize("index", [True, False])
def test_columns_lined_up_by_spaces_give_the_same_features(prepared, table, index):
    expected = prepared(table).X
    np.testing.assert_array_equal(prepared(table.to_string(index=index), "t.txt").X, expected)
    np.testing.assert_array_equal(prepared(table.to_markdown(index=index, floatfmt=""), "t.txt").X, expected)


def test_a_geo_series_matrix_is_read_with_what_it_says_of_the_samples(prepared, table):
    genes = table.set_index("id")[list("abcde")].T.rename_axis("ID_REF")
    about = '!Series_title\t"A study, of sorts"\n' * 120 + "\n!Sample_characteristics_ch1"
    about += "".join(f'\t"tissue: {group}"' for group in table["group"]) + "\n!series_matrix_table_begin\n"
    text = about + genes.to_csv(sep="\t", quoting=csv.QUOTE_NONNUMERIC) + "!series_matrix_table_end\n"
    assert "add --transpose" in said(prepared(text, "GSE1_series_matrix.txt"))
    result = prepared(text, "GSE1_series_matrix.txt", transpose=True)
    np.testing.assert_array_equal(result.X, prepared(table, label="group").X)
    assert list(result.frame["tissue"]) == list(table["group"])


IDENTIFIERS = st.one_of(
    st.sampled_from(
        ["007", "05798", "1.1", "1.10", "1e5", "10k", "NA", "null", "#1", "12345678901234567891", "Average"]
    ),
    st.text("abcé名 ,;|\t\"'\n#=-", min_size=1, max_size=8).map(lambda text: text.strip() or "a"),
)


@SEEDED
@given(
    identifiers=st.lists(IDENTIFIERS, min_size=3, max_size=12, unique=True),
    width=st.integers(2, 5),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_pandas_writes_reads_back(prepared, identifiers, width, separator, decimal, quoting, end, encoding):
    numbers = np.random.default_rng(width).normal(0, 100, (len(identifiers), width)).round(4)
    frame = pd.DataFrame(numbers, pd.Index(identifiers, name="id")).add_prefix("m")
    text = frame.to_csv(sep=separator, decimal=decimal, quoting=quoting, lineterminator=end)
    result = prepared(text.encode(encoding))
    assert list(result.frame["id"]) == identifiers
    np.testing.assert_array_equal(result.frame[frame.columns], numbers)


@SEEDED
@given(
    row=st.integers(0, 19),
    column=st.integers(0, 6),
    cell=st.text("\"',;\t\n\r#! a1", max_size=6) | st.sampled_from(["Total", "mean", "id", "---", '"a', "# a note"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_no_corrupt_cell_changes_the_number_of_rows_unannounced(prepared, table, row, column, cell, quoting):
    cells = [line.split(",") for line in table[::15].to_csv(index=False, quoting=quoting).splitlines()]
    cells[row + 1][column] = cell
    try:
        result = prepared("".join(",".join(line) + "\n" for line in cells))
    except ValueError as error:
        assert "row " in str(error)
    else:
        assert len(result.X) == 20 or (len(result.X) == 19 and "Left out" in result.notes[0])


def test_a_last_row_of_ratings_is_no_summary(prepared):
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 5, (200, 25))).add_prefix("q")
    ratings.insert(0, "taste", rng.choice(["Good", "Poor", "Average"], 200, p=[0.45, 0.45, 0.1]))
    ratings.loc[200] = ["Average", *[1] * 25]
    ratings.loc[201] = ["Good", *[1] * 25]
    assert [len(prepared(ratings[:end].to_csv(index=False)).X) for end in (201, 202)] == [201, 202]


def test_unnamed_and_grouped_means_are_left_out(prepared, table):
    numbers, expected = list("abcde"), prepared(table).X
    unnamed = pd.concat([table, table[numbers].agg(["mean", "std", "skew"]).round(2)])
    groups = [[rows, rows[numbers].agg(["mean"]).assign(id="Mean")] for _, rows in table.groupby("group", sort=False)]
    for frame in (unnamed, pd.concat(part for group in groups for part in group)):
        np.testing.assert_array_equal(prepared(frame.to_csv(index=False)).X, expected)


def test_many_stray_quotes_cannot_pair_up_unseen(prepared, table):
    with pytest.raises(ValueError, match="row 2 has a quote"):
        prepared(with_notes(table[["a"]], dict.fromkeys(range(0, 300, 3), '"so'), 1, "\t"))


def test_a_heading_among_the_rows_gets_a_warning(prepared, table):
    lines = table.to_csv(index=False).splitlines(keepends=True)
    assert "share one point: row 50" in said(prepared("".join([*lines[:50], "Batch two,,,,,,\n", *lines[50:]])))


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("ranks", [True, False])
def test_a_survey_with_two_header_rows_has_every_answer_under_its_question(prepared, tmp_path, name, ranks):
    rng = np.random.default_rng(0)
    answers = {
        ("Respondent", ""): 5000 + np.arange(80),
        ("Do you cook?", "Response"): rng.choice(["Yes", "No"], 80),
        ("What do you own?", "Oven"): rng.choice(["Oven", ""], 80),
        ("", "Wok"): rng.choice(["Wok", ""], 80),
        ("Rate these", "Oven"): rng.choice([1, 2, 3] if ranks else ["good", "bad"], 80),
        ("", "Wok "): rng.choice([1, 2, 3] if ranks else ["good", "bad"], 80),
        ("Region", "Response"): rng.choice(["north", "south"], 80),
    }
    sheet = pd.DataFrame([[*names, *values] for names, values in answers.items()]).T
    (sheet.to_csv if name == "t.csv" else sheet.to_excel)(tmp_path / name, index=False, header=False)
    result = prepared(tmp_path / name)
    own = ["What do you own?: Oven", "What do you own?: Wok"]
    assert result.data.mapped == ["Do you cook?", *own, "Rate these: Oven", "Rate these: Wok", "Region"]
    assert list(result.frame[own[1]]) == list(answers["", "Wok"] == "Wok")
    sheet[:9].to_csv(tmp_path / "new.csv", index=False, header=False)
    np.testing.assert_array_equal(prepared(tmp_path / "new.csv", like=result.pipeline).X, result.X[:7])


def test_boxes_side_by_side_are_flags_and_a_constant_with_gaps_is_not(prepared, table):
    marks = {"tea": ["x", None] * 150, "coffee": [1, 1, None] * 100, "f": table["a"], "country": ["US", None] * 150}
    result = prepared(table.assign(**marks).to_csv(index=False))
    assert result.frame[["tea", "coffee"]].sum().tolist() == [150, 200]
    assert result.left_out["country"] == "constant or empty"


@pytest.mark.parametrize("names", [[400.5, 402.5, 404.5], [400.5, 410.25, 433.0, 450.5], np.arange(400.5, 600, 2.5)])
@pytest.mark.parametrize("index", [None, "sample"])
def test_wavelengths_above_rising_spectra_are_names(prepared, names, index):
    spectra = pd.DataFrame(np.random.default_rng(0).random((30, len(names))).cumsum(axis=1), columns=names)
    result = prepared(spectra.rename(index="s{}".format).to_csv(index=bool(index), index_label=index))
    assert (len(result.X), result.data.mapped[0]) == (30, "400.5")
    assert len(prepared(spectra.to_csv(index=False, header=False)).X) == 30


def test_one_unit_or_a_row_of_questions_above_words_is_no_row(prepared, table):
    answers = table.assign(**(table[list("abcde")] > 20).replace({True: "Agree", False: "Disagree"}))
    for rows, line in ((table, ",,cm,,,,"), (answers, ",".join(f"What of {name}?" for name in table))):
        header, rest = rows.to_csv(index=False).split("\n", 1)
        result = prepared(f"{header}\n{line}\n{rest}")
        assert (list(result.frame), len(result.frame)) == (list(table), 300)
