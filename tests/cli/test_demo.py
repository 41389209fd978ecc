from autodv_exp.cli.main import main


def test_the_demo_draws_a_picture_and_a_page_and_says_where(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    said = "".join(capsys.readouterr()).partition("\n")[2]
    for path in (tmp_path / "digits.png", tmp_path / "digits.html"):
        assert path.stat().st_size > 10_000
        assert str(path) in said
