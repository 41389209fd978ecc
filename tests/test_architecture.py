import ast
import pkgutil
import re
from collections import defaultdict
from pathlib import Path

import autodv_exp
import zoo

ROOT = Path(__file__).parents[1]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in [*ROOT.glob("autodv_exp/**/*.py"), *ROOT.glob("zoo/**/*.py")]:
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_api_page_lists_every_exported_name_and_only_names_that_exist():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"`((?:autodv_exp|zoo)\.[\w.]+)`", page))
    for module, classes in re.findall(r"^\| `([\w.]+)` \| (`[A-Z].*)", page, re.MULTILINE):
        listed |= {f"{module}.{name}" for name in re.findall(r"`(\w+)`", classes)}
    assert {f"{package.__name__}.{name}" for package in (autodv_exp, zoo) for name in package.__all__} <= listed
    assert all(map(pkgutil.resolve_name, listed))
