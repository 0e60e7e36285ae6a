"""The constants of matched cells, tuned on the data that `inputs.cells.constants` names."""

BLUR = 0.25
"""The entropic regularisation, in units of the spread of the costs. Tuned."""
DRIFT = 0.5
"""How far the second match trusts the dynamics that were fitted to the first. Tuned."""
SINKHORN_ROUNDS = 30
"""Numerical."""
RIDGE = 0.01
"""Added to the variance of each standardised regulator, beside regulators ÷ cells. Tuned."""
SAMPLING = 0.5
"""The least scale of the null effects, in units of 1 ÷ √cells: sampling makes that. Judged."""
LEAST_CONTRAST = 2.0
"""The least ratio of the real effects' scale to the null's. Judged."""
ECHO = 1 / 3
"""The scale of an effect that only echoes a stronger one, beside that one's size. Tuned: 0.25 to
0.5 do alike."""
OWN_SCALE = 0.5
"""How far a target's null follows the size of its own effects, not all targets'. Tuned."""
COURSE_WEIGHT = 0.125
"""What the mean course's log odds count for. Both kinds of evidence rest on the same cells, and
many regulators fit one smooth course. Tuned."""
STEPS_IN_A_PIECE, MOST_PIECES = 24, 8
"""How the steps are cut into pieces of work, each of which returns whole moments. Numerical."""
