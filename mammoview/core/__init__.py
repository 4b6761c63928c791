"""The few things that all layers need."""
