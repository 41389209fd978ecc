"""What the commands say and write about clusters."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    import pandas as pd

    from autodv_exp.atlas import Atlas

MOST_SHOWN = 20
OUTPUTS = {
    "clusters": (outputs.TABLES, "a table of the clusters of all three levels"),
    "markers": (outputs.TABLES, "a table of what sets each cluster apart"),
    "profile": (outputs.TABLES, "a table of each cluster's medians and shares"),
    "profile_plot": (outputs.PICTURES, "that as a heat map, or for genes a dot plot"),
}


def add_options(group: argparse._ArgumentGroup) -> None:
    """The tables and the picture that describe clusters."""
    for name, (_, meaning) in OUTPUTS.items():
        group.add_argument(_flag(name), type=Path, metavar="PATH", help=meaning)


def checked_paths(args: argparse.Namespace) -> list[Path]:
    """Those that were asked for. Each must have a known ending."""
    asked = {name: path for name in OUTPUTS if (path := getattr(args, name))}
    for name, path in asked.items():
        outputs.check_ending(_flag(name), path, OUTPUTS[name][0])
        if getattr(args, "no_clusters", False):
            raise ValueError(f"{_flag(name)} needs the clusters that --no-clusters leaves out")
    return list(asked.values())


def write(args: argparse.Namespace, atlas: Atlas, features: list[str] | None = None) -> None:
    """Writes what was asked for, and says where. `features` are those of the profile."""
    import pandas as pd

    if args.clusters and not atlas.levels:
        raise ValueError("--clusters: this map has none")
    if args.clusters:
        write_named("Clusters", args.clusters, pd.concat(atlas.levels, names=["level"]).reset_index(level=0))
    if args.markers:
        write_named("Markers", args.markers, atlas.markers)
    if args.profile:
        write_named("Profile", args.profile, atlas.profile(features))
    if args.profile_plot:
        atlas.plot_profile(args.profile_plot, features=features)
        say(f"Picture of the profile: {args.profile_plot}")


def write_named(what: str, path: Path, table: pd.DataFrame) -> None:
    from autodv_exp.files.write import write_table

    write_table(path, table)
    say(f"{what}: {path}")


def say_clusters(atlas: Atlas) -> None:
    """Lists the clusters of fitted rows."""
    from autodv_exp.verbs.fit import no_groups

    if not atlas.levels:
        return
    coarse, default, fine = map(len, atlas.levels.values())
    if default == fine == 1:
        say(no_groups())
        return
    unassigned = (atlas.results["cluster"] < 0).sum()
    say(f"Clusters: {default:,} ({coarse:,} coarse, {fine:,} fine); rows in none: {unassigned:,}")
    lines = [f"{row.cluster:>3} {row.size:>9,} rows  {row.kind:<9}  {row.name}" for row in atlas.clusters.itertuples()]
    say_some(lines, "--clusters")


def say_shares(placed: Atlas) -> None:
    """Lists the new groups, and the clusters whose share has changed."""
    from autodv_exp.atlas import notes_on

    if not placed.levels:
        return
    changed = placed.clusters.query("change != ''").sort_values("fitted_size", key=lambda size: size > 0, kind="stable")
    say("Shares of the clusters, before and now" + ": no clear change" * changed.empty)
    lines = [
        f"{row.cluster:>3} {row.change:<6} {row.fitted_share:6.1%} to {row.share:6.1%} {row.size:>9,} rows  {row.name}"
        for row in changed.itertuples()
    ]
    say_some(lines, "--clusters")
    if not (changed["change"] == "new").any():
        say("\n".join(map(str, notes_on(placed, "new groups"))) or "No new group was found")


def say_changes(changes: pd.DataFrame) -> None:
    """Lists what became of an earlier map's clusters."""
    kept = changes["change"] == "kept"
    say(f"Since the earlier map: {kept.sum():,} clusters were kept")
    lines = []
    for row in changes[~kept].itertuples():
        sides = (row.earlier, row.earlier_name), (row.cluster, row.name)
        lines.append(f"{row.change:<9} " + " to ".join(f"{at} ({name})" for at, name in sides if isinstance(name, str)))
    say_some(lines, "--changes")


def say_some(lines: list[str], flag: str) -> None:
    """The first lines of a list that `flag` writes whole."""
    for line in lines[:MOST_SHOWN]:
        say(f"  {line}")
    if len(lines) > MOST_SHOWN:
        say(f"  and {len(lines) - MOST_SHOWN:,} more: {flag} writes them all")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
