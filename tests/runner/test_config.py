from autodv_exp.runner.config import layered, merged


def test_layers_apply_in_order(tmp_path):
    (tmp_path / "base.yaml").write_text("x: {a: base, b: base, c: base, d: base}")
    (tmp_path / "own.yaml").write_text(
        "base: base.yaml\nx: {b: own, c: own, d: own}\nlocal: {x.c: local, x.d: local}\nprofiles: {cpu: {x.d: cpu}}"
    )
    local, plain = layered(tmp_path / "own.yaml", "cpu", local=True), layered(tmp_path / "own.yaml", "paper", False)
    assert layered(tmp_path / "own.yaml", "quick", local=True) == local
    assert local == {"x": {"a": "base", "b": "own", "c": "local", "d": "cpu"}}
    assert plain == {"x": {"a": "base", "b": "own", "c": "own", "d": "own"}}


def test_only_another_class_drops_the_arguments_of_the_base():
    base = {"class_path": "autodv_exp.paper.losses.Bregman", "psi": "burg"}
    assert merged(base, {"class_path": "autodv_exp.paper.losses.Bregman"}) == base
    assert merged(base, {"class_path": "my.Loss"}) == {"class_path": "my.Loss"}
