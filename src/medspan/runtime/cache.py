"""The cache of built graphs.

A graph appears by one rename, under a name that holds its checksum. So a killed build leaves
nothing that looks finished, and a damaged graph is noticed and built again.
"""

import hashlib
import os
import shutil
import zlib
from pathlib import Path

from platformdirs import user_cache_path

from medspan.errors import MedspanError, ModelError, first_line
from medspan.runtime.folder import ModelFolder

_RECIPE = 1  # raise it when `building` would make a different graph of the same files


def cache_folder() -> Path:
    return Path(os.environ.get("MEDSPAN_CACHE") or user_cache_path("medspan", appauthor=False)).expanduser()


def built_graph(folder: ModelFolder, network: str, *, int8: bool) -> Path:
    """The path of the network's runnable graph, which is built if the cache lacks it."""
    files = [folder.file(f"{network}.onnx"), folder.file(f"{network}.safetensors")]
    base = folder.networks[network]
    identity = repr((_RECIPE, [folder.files[file.name] for file in files], base and base.sha256))
    stem = f"{network}-{'int8' if int8 else 'fp32'}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    graphs = cache_folder() / "graphs"
    try:
        if found := _find(graphs, stem):
            return found

        from filelock import FileLock

        from medspan.runtime.bases import fetch_base
        from medspan.runtime.building import build_graph
        from medspan.runtime.weights import load_weights

        graphs.mkdir(parents=True, exist_ok=True)
        with FileLock(graphs / f"{stem}.lock"):  # the system frees it if its holder is killed
            if found := _find(graphs, stem):
                return found
            work = graphs / f"{stem}.partial"
            shutil.rmtree(work, ignore_errors=True)
            checkpoint = fetch_base(base, graphs.parent, folder.networks.values()) if base else None
            weights = load_weights(files[1], checkpoint)
            work.mkdir()
            try:
                build_graph(files[0], weights, work / "graph.onnx", int8=int8)
                return (work / "graph.onnx").replace(graphs / f"{stem}-{_checksum(work / 'graph.onnx')}.onnx")
            finally:
                shutil.rmtree(work, ignore_errors=True)
    except MedspanError:
        raise
    except OSError as error:
        raise ModelError(
            f"cannot use the cache {graphs.parent}: {first_line(error)}; set MEDSPAN_CACHE to a writable folder"
        ) from None
    except Exception as error:  # ONNX, its runtime and safetensors share no error class
        raise ModelError(f"cannot build the {network} of {folder.path} in {graphs}: {first_line(error)}") from error


def _find(graphs: Path, stem: str) -> Path | None:
    return next((path for path in graphs.glob(f"{stem}-*.onnx") if path.stem == f"{stem}-{_checksum(path)}"), None)


def _checksum(path: Path) -> str:
    value = 0
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"
