"""Folds by patient, metrics, intervals and validity indices."""
