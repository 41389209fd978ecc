"""`autodv place`: new rows on a saved map, which does not move."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from autodv_exp.cli import options, outputs


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv place",
        usage="%(prog)s MAP FILE [-o placed.csv] [--plot placed.png] [--html placed.html] [options]",
        description="Puts the rows of a file on a saved map, after the same steps as the rows that made the map.",
    )
    parser.add_argument("map", type=Path, metavar="MAP", help="a map from `autodv embed --save`")
    outputs.add_output_options(parser, "placed")
    options.add_reading_options(parser)
    args = parser.parse_args(argv[1:])
    outputs.settle_outputs(args, "placed")
    outputs.check_paths([args.output, args.html, args.plot], [args.map, args.file, args.annotations])

    from autodv_exp import AutoDV
    from autodv_exp.prepare.columns import find_column
    from autodv_exp.prepare.features import Steps, repeat

    mapper = AutoDV.load(args.map)
    steps = Steps.from_arrays(mapper.extras_)
    before = json.loads(str(mapper.extras_.get("reading", "{}")))
    args.encoder = args.encoder or before.get("encoder")
    if args.file.suffix.lower() == before.get("suffix") and not args.file.suffix.lower().startswith(".xls"):
        args.part = args.part or before["part"]  # a layer or an array is part of the steps; a sheet is not

    with options.stoppable():
        source = options.read_source(args)
        if args.label:
            steps = replace(steps, label=find_column(args.label, source.frame.columns))
        prepared = options.announce(args.file, repeat(source, steps))
        Z = mapper.transform(prepared.X)
    outputs.write_outputs(args, prepared, Z, beneath=mapper.embedding_)
    return 0
