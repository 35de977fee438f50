"""Model folders, the cache, and ONNX Runtime."""

import os

# ONNX Runtime's official builds report to their maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
