"""Every number that changes what is said about a result: drivers, predictions, suggestions and
validation. None changes an edge. Each is marked as tuned, judged or numerical."""

# Drivers

MOST_TIMES = 60
"""A course is read at no more times than this, which bounds the cost. Numerical."""
GENOME = 200
"""From so many targets on, most are taken not to respond: their median is a baseline. Judged."""
SHUFFLES = 99
"""Of the prior's targets, to tell whether the prior as a whole fits the data. Numerical."""
CALLED = 0.05
"""A regulator is a driver under this q. The convention."""
PSEUDOCOUNT = 5.0
"""Added to counts before their logarithm. Judged."""
LINEAR_OFFSET = 0.1
"""Added to other linear values, as a share of the median gene's level. Judged."""
VARIANCE_DEGREES = 4
"""The degrees of freedom with which the typical variance enters each gene's. Judged."""
WHITENING = 0.75
"""The power of whitening over the times: 0 for none, and 1 for all. Tuned."""
COMPETITION_RIDGE = 3.0
"""The ridge on regulons of length 1, when they compete for their targets. Tuned."""
SCORE_WEIGHT = 0.5
"""An edge among the prior's best share s weighs 1 - this × ln s. Judged."""
IDLE_TARGETS = 3
"""A regulon's score is shrunk as if it had so many more targets that do nothing. Tuned."""
FALLING_WEIGHT = 0.5
"""Of unsigned targets that fall. Many fall with growth, whatever the treatment. Tuned."""
UNREST_WEIGHT = 0.05
"""Of the size of the targets' responses, beside their agreement. Tuned."""
OWN_RESPONSE, OWN_LEVEL = 0.15, 0.4
"""A squared score grows as s^-0.15 for a regulator among the share s of genes that respond most,
and by e^0.4 from the rarest mRNA to the most abundant. Tuned."""
UNEXPRESSED_WEIGHT = 0.3
"""Of the squared score of a regulator that is measured and not expressed. Judged."""
RHYTHM_SHARE, RHYTHM_BALANCE = 0.55, 0.25
"""A rhythm's cosine explains this share of the variance, and genes at its rarest phase hold this
share of what those at its commonest do. Judged."""
EVEN_PACE = 1.4
"""In a single cycle, no step moves the genes more than this many times the median step. Tuned."""
HALF_POWER = 10
"""A regulon of this size gets half as much of the false discovery rate as a large one. Judged."""
SHAPE_SHARE = 0.2
"""Of that rate, for the test of a course's shape. The rest is for its times. Tuned."""
NEW_TARGETS = 100
"""How many of a driver's new targets are listed, unless more are selected. Judged."""
SHARED = 0.5
"""A regulator is alike if it also has the targets that carry this share of the signal. Judged."""
ALIKE_COURSE = 0.95
"""Without a prior, so is one whose own course correlates this well. Judged."""

# Predictions

LOG_KNOCKOUT = 3.0
"""How far under its lowest value a knockout holds a gene's logarithm: eightfold in log2. Judged."""
LEAST_CHANGE = 0.1
"""A change has a direction from this many of the gene's measured standard deviations. Judged."""
LIKELY = 0.5
"""The least `support` and `agreement` of a change that has a direction: even odds. Judged."""
ROUNDS, DAMPING, AT_REST = 60, 0.7, 1e-3
"""Inputs without a lag make each time a fixed point, found to this many deviations. Numerical."""

# Validation

MEMORIES = (0.0, 0.4, 0.7, 0.9)
PROCESS_SHARES = (0.3, 1.0)
PUSH_VARIANCES = (0.0, 4.0, 64.0)
OFFSET_VARIANCES = (0.0, 2.0)
RIDGES = (0.05, 1.0, 20.0)
"""The grid on which each forecast's evidence is maximised. Variances are in units of the noise, and
a ridge is the noise's variance over that of a weight. Judged."""
UNKNOWN_START = 100.0
"""The extra variance of a series' first state, so large that the sample decides. Numerical."""
SIGNIFICANT = 0.05
"""The largest p-value of a forecast that passes. The convention."""
LEAST_GAIN = 0.02
"""On shuffled times, regulators still tell a series' level. Tuned: in simulations that gained
0.017."""
