import pandas as pd

from autodv_exp._utils.doc_tables import markdown, write_tables


def test_only_the_named_table_is_replaced(tmp_path):
    (tmp_path / "docs").mkdir()
    page = tmp_path / "docs/a.md"
    rest = "<!-- end -->\nText.\n<!-- table unclosed -->\nKept.\n<!-- table other -->\nKept too.\n<!-- end -->\n"
    page.write_text("# A\n<!-- table one -->\nstale\n" + rest)
    (tmp_path / "README.md").write_text("No marks.")
    for _ in range(2):
        assert write_tables({"one": r"| \1 |", "unclosed": "lost"}, tmp_path) == [page]
        assert page.read_text() == "# A\n<!-- table one -->\n\n| \\1 |\n\n" + rest
    assert write_tables({"unknown": "text"}, tmp_path) == []


def test_cells_are_rounded_and_missing_ones_empty():
    table = pd.DataFrame({"rows": [1000, 20], "nmi": [0.61449, None], "name": ["1.50", "b"]})
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in markdown(table).splitlines()[2:]]
    assert rows == [["1000", "0.614", "1.50"], ["20", "", "b"]]


def test_rows_that_a_table_does_not_bring_can_stay(tmp_path):
    def table(**scores):
        return markdown(pd.DataFrame({"page": [name.replace("_", " ") for name in scores], "s": scores.values()}))

    (page := tmp_path / "README.md").write_text("<!-- table t -->\n<!-- end -->")
    for scores in ({"a_1": 1, "b_1": 2, "a_2": 3}, {"c_1": 4, "a_3": 5}):
        write_tables({"t": table(**scores)}, tmp_path, row_key=lambda name: name[0])
    assert table(a_3=5, b_1=2, c_1=4) in page.read_text()
