"""Empirical Bayes for what all genes share, and the screen of each target's regulators."""
