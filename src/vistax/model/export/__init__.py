"""A model's last stage as one ONNX file, which runs without vistax."""

from vistax.model.export.files import export_onnx

__all__ = ["export_onnx"]
