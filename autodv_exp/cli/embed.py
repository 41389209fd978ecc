"""`autodv embed`: from a file to its map, with a report on how far to trust it."""

import argparse
import json
from pathlib import Path

from autodv_exp.cli import options, outputs


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv embed",
        usage="%(prog)s FILE [-o map.csv] [--label COLUMN] [--plot map.png] [--html map.html] [options]",
        description="Maps the rows of a file, and says how far the map can be trusted.",
    )
    outputs.add_output_options(parser, "autodv")
    options.add_input_options(parser)
    options.add_model_options(parser)
    parser.add_argument("--save", type=Path, metavar="MAP", help="keep the fitted map, for `autodv place`")
    args = parser.parse_args(argv[1:])
    outputs.settle_outputs(args, "autodv")
    outputs.check_paths([args.output, args.html, args.plot, args.save], [args.file, args.annotations, args.model])
    prepared = options.load(args)

    with options.stoppable(), options.compiling_explained():
        from autodv_exp.metrics import trust

        mapper = options.make_mapper(args)
        Z = mapper.fit_transform(prepared.X)
        scores = trust.score_map(prepared.X, Z, prepared.classes)
        reliability = trust.reliability(prepared.X, Z, mapper.neighbors_)
    options.say("Can I trust this map?")
    for name, score in scores.items():
        options.say(f"  {name:<21} {score:5.2f}  {trust.MEANINGS[name]}")
    options.say(
        f"  {'Reliable points':<21} {(reliability >= 0.5).mean():5.0%}  have half or more of their nearest close by"
    )

    outputs.write_outputs(args, prepared, Z, reliability=reliability, scores=scores)
    if args.save:
        reading = {"part": args.part, "encoder": args.encoder, "suffix": args.file.suffix.lower()}
        mapper.save(args.save, extras=prepared.steps.to_arrays() | {"reading": json.dumps(reading)})
        options.say(f"Fitted map: {args.save}")
    return 0
