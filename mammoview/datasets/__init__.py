"""Importers, cases and feature tables."""
