"""The one combiner: it calibrates the dynamics, weighs the sources of evidence, and ranks."""
