import pytest

from autodv_exp._utils import memory


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "use", "cache", "none"),
    [
        ("0::/job/step", ".", "memory.max", "memory.current", "inactive_file", "max"),
        (
            "4:memory:/job/step",
            "memory",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_inactive_file",
            2**63,
        ),
    ],
)
def test_the_limit_of_an_enclosing_control_group_counts(
    membership, folder, limit, use, cache, none, tmp_path, monkeypatch
):
    (tmp_path / "cgroup").write_text(f"2:cpu,cpuacct:/\n{membership}\n")
    for group, most in (("job", 9000), ("job/step", none)):
        (tmp_path / folder / group).mkdir(parents=True)
        for name, text in {limit: most, use: 5000, "memory.stat": f"anon 4000\n{cache} 1000"}.items():
            (tmp_path / folder / group / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    assert memory.available_memory() == 5000
