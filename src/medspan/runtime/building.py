"""Turn a weightless graph and its weights into a graph that runs. Imported on first use only."""

import logging
from pathlib import Path

import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from medspan.runtime.weights import Weights


def build_graph(graph: Path, weights: Weights, target: Path, *, int8: bool) -> None:
    """Write the filled graph to `target`, using its folder for the steps between."""
    model = onnx.load_from_string(graph.read_bytes())
    # The exported graph takes its weights as inputs, named as in torch: "head.logits.bias".
    for entry in [entry for entry in model.graph.input if "." in entry.name]:
        model.graph.initializer.append(numpy_helper.from_array(weights[entry.name], entry.name))
        model.graph.input.remove(entry)

    # Folding the weights' transposes is what lets the quantiser see them as constants.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.log_severity_level = 4
    onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    if int8:
        _quantise_encoder(target)


def _quantise_encoder(path: Path) -> None:
    """The heads are small, and stay in fp32."""
    model = onnx.load(path)
    nodes = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.name.startswith("/encoder/")]
    if not nodes:
        return
    quiet = logging.NullHandler()  # else the quantiser's advice configures the root logger
    logging.root.addHandler(quiet)
    try:
        # 7-bit weights: with 8, products saturate on x86 CPUs that lack VNNI.
        quantize_dynamic(
            model, path, nodes_to_quantize=nodes, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    finally:
        logging.root.removeHandler(quiet)
