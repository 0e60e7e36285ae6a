"""Matched cells as a source of evidence."""
