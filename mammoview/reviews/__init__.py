"""Findings on images as plain data: the document, its file and its exports."""
