"""The Review workspace: the reading room."""
