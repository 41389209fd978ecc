from autodv_exp.evaluation.illustrations import tutorial

PAGE = """```python
rows = open("rows.txt").read()
```
{}
```python
print(rows)
open("drawn.png", "w").write(rows)
```
{}
![A picture](images/drawn.png)
"""


def test_the_tutorial_gets_what_its_code_prints_and_draws_now(tmp_path):
    for folder in ("data", "images"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/rows.txt").write_text("new")
    (tmp_path / "tutorial.md").write_text(PAGE.format(*["\n```text\nstale\n```\n"] * 2))
    tutorial(tmp_path)
    assert (tmp_path / "tutorial.md").read_text() == PAGE.format("", "\n```text\nnew\n```\n")
    assert (tmp_path / "images/drawn.png").read_text() == "new"
