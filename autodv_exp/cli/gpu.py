"""`autodv gpu`: checks the CUDA paths on this machine's GPU."""

import argparse
import os
import tempfile

from autodv_exp.cli.options import say


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv gpu",
        description="Checks the CUDA paths against the CPU's, times a map of a million rows, and trains the paper-size "
        "network for a few steps. Nothing is downloaded.",
    )
    parser.add_argument("--device", default="cuda", help="cuda (default) or cuda:N")
    args = parser.parse_args(argv[1:])
    if args.device.split(":")[0] != "cuda":
        parser.error("--device takes cuda or cuda:N")

    import torch

    if not torch.cuda.is_available():
        raise ValueError(f"torch {torch.__version__} finds no CUDA GPU here, so nothing was checked")

    from autodv_exp._utils.threads import cores
    from autodv_exp.evaluation.gpu import GpuCheck

    say(f"{torch.cuda.get_device_name(args.device)}, torch {torch.__version__}, {cores()} cores")
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["AUTODV_CACHE"] = folder  # the shards are of no further use
        for verdict in GpuCheck(args.device).run():
            say(f"{'ok' if verdict.passed else 'FAILED':<7}{verdict.name}: {verdict.figures}")
            failed += not verdict.passed
    say(f"Checks that failed: {failed}" if failed else "All checks passed")
    return int(failed > 0)
