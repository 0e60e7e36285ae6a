"""The methods that a sweep sets beside grnray's: built-in baselines, and a user's own."""
