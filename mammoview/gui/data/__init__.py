"""The preview of data before a run."""
