"""One module for each kind of data that users bring."""
