"""What a prior says about all pairs, and about the activities of regulators."""
