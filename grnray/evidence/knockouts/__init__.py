"""Knockouts, knockdowns and overexpression as a source of evidence."""
