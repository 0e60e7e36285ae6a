"""The model of time and noise, its fit, and the screen."""
