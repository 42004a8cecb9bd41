"""ONNX Runtime, on one thread and with its telemetry off. No other module may import it."""

import os
from typing import Any


def open_session(graph: bytes) -> Any:
    """A session that several threads may run at once, each on its own input."""
    # The official builds report to Microsoft from the moment of import, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the caller's program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a sum that is split among threads rounds differently
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
