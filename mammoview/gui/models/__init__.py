"""The prediction panel, the model card and the model manager."""
