"""The Research workspace: choose data and methods, watch them run, and explore the results."""
