"""Write a torch network into a model folder: a weightless ONNX graph, and its weights."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn

from medspan.runtime.bases import CHECKPOINT
from medspan.runtime.folder import Base, sha256
from medspan.runtime.weights import save_weights


def export_network(
    name: str,
    network: nn.Module,
    sample: Mapping[str, Tensor],
    outputs: Sequence[str],
    encoder: str | None,
    folder: Path,
) -> Base | None:
    """Write `name`.onnx and `name`.safetensors, and return the base checkpoint that they need, if any.

    Every axis of the inputs may vary. Only `outputs`, the network's first ones, are kept.
    """
    network = network.cpu().eval()
    if encoder:  # plain attention exports as a handful of operators
        network.get_submodule("encoder").set_attn_implementation("eager")  # type: ignore[operator]
    stream = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of tracing in general; `check_export` tests this trace
        torch.onnx.export(
            network,
            tuple(tensor.cpu() for tensor in sample.values()),
            stream,  # type: ignore[arg-type]
            input_names=list(sample),
            output_names=list(outputs),
            dynamic_axes={key: {axis: f"{key}_{axis}" for axis in range(t.dim())} for key, t in sample.items()},
            opset_version=18,
            # The other settings rename, fold or merge weights, which then cannot be put back.
            dynamo=False,
            do_constant_folding=False,
            export_params=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(stream.getvalue())
    del model.graph.output[len(outputs) :]
    for node in model.graph.node:
        node.doc_string = ""  # stack traces, with this machine's paths
    onnx.save(model, folder / f"{name}.onnx")

    base, checkpoint = _base_of(encoder)
    weights = {key: tensor.numpy() for key, tensor in network.state_dict().items()}
    save_weights(weights, checkpoint, folder / f"{name}.safetensors")
    return base


def _base_of(encoder: str | None) -> tuple[Base | None, Path | None]:
    """An encoder that other machines cannot fetch as one safetensors file is stored whole instead."""
    cached = try_to_load_from_cache(encoder, CHECKPOINT) if encoder and not Path(encoder).is_dir() else None
    if encoder is None or not isinstance(cached, str):
        return None, None
    checkpoint = Path(cached)
    return Base(encoder, checkpoint.parent.name, sha256(checkpoint)), checkpoint
