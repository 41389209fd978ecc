from pathlib import Path

import pandas as pd
import pytest

import autodv_exp
from autodv_exp.cli.main import main


@pytest.fixture(autouse=True)
def saved(segments, own_folders):
    segments.save("all.map")


def run(line):
    return main(line.split())


def test_edit_saves_beside_the_map_and_writes_any_result_of_that(capsys):
    Path("rows.csv").write_text("customer_id\nC0-1\nC0-2\n")
    Path("numbered.csv").write_text("row,note\n4,a\n")
    assert run("edit all.map --rename 1=middle 2=middle --assign rows.csv odd --assign numbered.csv odd") == 0
    assert "middle" in capsys.readouterr().out
    assert run("edit all_edited.map -o t.csv --profile p.xlsx --profile-plot p.svg --markers m.csv") == 0
    assert list(pd.read_csv("t.csv").query("cluster_name == 'odd'").index) == [1, 2, 3]
    assert list(pd.read_excel("p.xlsx")["size"]) == [127, 200, 70, 3]
    assert "middle (200)" in Path("p.svg").read_text("utf-8")
    assert run("edit all_edited.map --subset middle --save middle.map") == run("edit all.map --subset segment=d") == 0
    assert [len(autodv_exp.load(name).table) for name in ("middle.map", "all_edited.map")] == [200, 70]


def test_edit_takes_names_with_a_sign_several_clusters_and_the_looks_of_its_pictures(segments):
    segments.rename({0: "plan = pro"}).save("named.map")
    assert main(["edit", "named.map", "--rename", "plan = pro=age >= 60"]) == 0
    assert run("edit named_edited.map --plot p.svg --color spend m0 --title Both --vmax 500 --no-names") == 0
    drawn = Path("p.svg").read_text("utf-8")
    assert all(f"<!-- {text} -->" in drawn for text in ("Both", "spend", "m0", "500")) and "age &gt;" not in drawn
    assert run("edit named_edited.map --profile p.csv --features spend") == 0
    assert pd.read_csv("p.csv").iloc[0, [1, 4]].to_dict() == {"name": "age >= 60", "spend": pytest.approx(109, abs=5)}
    assert run("edit all.map --subset 2 segment=d -o t.csv") == 0
    assert set(pd.read_csv("t.csv")["segment"]) == {"c", "d"}


def test_contrast_says_and_writes_what_differs(capsys):
    assert run("contrast all.map period") == 0
    assert "in 2025: more spend" in capsys.readouterr().out
    assert len(pd.read_csv("all_shares.csv")) == 8
    assert list(pd.read_csv("all_differences.csv")["feature"]) == ["spend"]
    assert Path("all_shares.png").exists()


def test_place_and_align_say_what_is_new(customers, capsys):
    customers((60, 60, 50, 40, 40), seed=1).to_csv("later.csv", index=False)
    assert run("place all.map later.csv -o placed.csv --clusters now.csv") == 0
    assert "4 new      0.0% to" in capsys.readouterr().out
    assert list(pd.read_csv("now.csv").query("change == 'new'")["cluster"]) == [4]
    assert run("embed later.csv -o t.csv --label segment --show period spend --align all.map --changes c.csv") == 0
    assert "came      4 (" in capsys.readouterr().out
    assert list(pd.read_csv("c.csv")["change"]) == ["kept"] * 4 + ["came"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("edit all.map --rename beta", "CLUSTER=NAME"),
        ("edit all.map --subset segment=z", "Its values are: a, b, c, d"),
        ("edit all.map --subset 9", "no cluster '9'"),
        ("edit all.map --rename 0=a --save all.map", "never overwritten"),
        ("edit all.map --colour spend", "need --plot"),
        ("edit all.map --features spend", "needs --profile"),
        ("edit all.map -o out.h5ad", "--source"),
        ("contrast all.map customer_id", "from 2 to 60 groups"),
        ("embed all.map --changes c.csv", "--align"),
    ],
)
def test_bad_input_gets_one_line(line, message, capsys):
    assert run(line) == 1
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said
