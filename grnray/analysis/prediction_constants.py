"""The numbers that tie a prediction to the edges, marked as in `dynamics.constants`."""

ACTIVITY_RANGE = (10, 90)
"""The percentiles to which a loss or a gain takes an activity. Noise widens the range. Judged."""
LEAST_CORRELATION = 0.3
"""An edge moves its target at least as if it followed its regulon this closely. Judged."""
OUTWEIGHS = 2.0
"""Where decoys rival the regulators, a path must be so many times as strong as a direct edge to
turn it over. Judged."""
RELAYS = 2
"""The most regulators through which a screen follows an effect. Judged."""
SCREENED = 0.05
"""The least confidence of an edge that counts in a screen. Numerical."""
MOST_FOLD = 2.5
"""No gene is predicted above so many times its highest value. Judged."""
LARGE_EFFECT = 1.0
"""A change of so many standard deviations is listed, however weak its support. Judged."""
