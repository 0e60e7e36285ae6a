"""Running on Ray. No other package imports it."""
