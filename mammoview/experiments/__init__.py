"""Sweeps, comparisons and stored runs."""
