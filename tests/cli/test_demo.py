import re

from autodv_exp.cli.main import main
from autodv_exp.layout.network import shipped


def test_the_demo_names_its_clusters_and_says_where_the_picture_and_the_page_are(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    said = "".join(capsys.readouterr()).partition("--html")[2].partition("\n")[2]
    assert re.search(r"\d+ rows .*high proline", said)
    for path in (tmp_path / "wines.png", tmp_path / "wines.html"):
        assert path.stat().st_size > 10_000
        assert str(path) in said


def test_the_layout_network_was_not_trained_on_the_demo():
    assert not any("wine" in source for source in shipped().sources)
