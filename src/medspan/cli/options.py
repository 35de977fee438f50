"""Options that several commands share."""

import argparse
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from medspan.reader import Reader

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="FOLDER", help="a model made by `medspan train` (default: the shipped one)")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one a core, up to 8)")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="cuda needs onnxruntime-gpu")
    parser.add_argument("--precision", choices=("int8", "fp32"), help="default: int8 on a CPU")


def make_reader(options: argparse.Namespace) -> "Reader":
    from medspan.reader import Reader

    return Reader(options.model, threads=options.threads, device=options.device, precision=options.precision)
