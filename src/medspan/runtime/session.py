"""Run a model folder's networks on ONNX Runtime."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from medspan.errors import InputError, ModelError, first_line
from medspan.runtime.cache import built_graph
from medspan.runtime.folder import ModelFolder

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_MOST_THREADS = 8  # by default; these small matrices gain nothing from more


@dataclass(frozen=True, slots=True)
class Hardware:
    """Where and how networks run. The default precision is int8 on a CPU and fp32 on a GPU."""

    threads: int | None = None
    device: str = "cpu"
    precision: str | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and (not isinstance(self.threads, int) or not 1 <= self.threads <= 1024):
            raise InputError(f"threads must be a whole number from 1 to 1024, not {self.threads!r}")
        if self.device not in _PROVIDERS:
            raise InputError(f"device must be cpu or cuda, not {self.device!r}")
        if self.precision not in (None, "int8", "fp32"):
            raise InputError(f"precision must be int8 or fp32, not {self.precision!r}")


class Session:
    """One network. It can be called from several threads at once."""

    def __init__(self, folder: ModelFolder, network: str, hardware: Hardware) -> None:
        import onnxruntime

        provider = _PROVIDERS[hardware.device]
        if provider not in onnxruntime.get_available_providers():
            raise InputError("this ONNX Runtime has no CUDA support; replace onnxruntime with onnxruntime-gpu")
        int8 = hardware.precision == "int8" if hardware.precision else hardware.device == "cpu"
        path = built_graph(folder, network, int8=int8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = hardware.threads or min(_usable_cores(), _MOST_THREADS)
        options.log_severity_level = 4
        # Networks run in turn, so one's waiting threads would take cores from the next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # no two inputs have the same shape
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=[provider])
        except Exception as error:  # ONNX Runtime's errors derive from Exception alone
            raise ModelError(f"cannot load {path}: {first_line(error)}; delete it to have it built again") from error
        self._names = [entry.name for entry in self._session.get_inputs()]

    def run(self, batch: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        return list(self._session.run(None, {name: batch[name] for name in self._names}))

    def __call__(self, example: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Run one example. With dynamic int8, others in its batch would change its result."""
        return [output[0] for output in self.run({name: array[None] for name, array in example.items()})]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
