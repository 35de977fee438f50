import numpy as np
from safetensors.numpy import save_file

from medspan.runtime.folder import SHIPPED
from medspan.runtime.weights import load_weights, save_weights


def test_weights_come_back_from_their_differences_to_a_base(tmp_path):
    rng = np.random.default_rng(0)
    frozen, tuned, norm, head = rng.normal(size=(4, 200, 200)).astype(np.float32)
    base = tmp_path / "base.safetensors"
    save_file({"bert.frozen.weight": frozen, "bert.tuned.weight": tuned, "bert.norm.gamma": norm[0].copy()}, base)
    weights = {
        "encoder.frozen.weight": frozen,
        "encoder.tuned.weight": tuned + 0.01 * norm,
        "encoder.norm.weight": norm[0],
        "head.bias": head[0],
    }
    save_weights(weights, base, tmp_path / "ours.safetensors")
    loaded = load_weights(tmp_path / "ours.safetensors", base)
    assert loaded.keys() == weights.keys()
    assert all(np.abs(loaded[name] - weights[name]).max() < 3e-4 for name in weights)
    assert (tmp_path / "ours.safetensors").stat().st_size < 1.1 * tuned.size


def test_the_shipped_model_leaves_room_in_a_40_mb_wheel():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 28_000_000
