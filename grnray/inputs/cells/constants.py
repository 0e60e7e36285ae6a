"""Every number that changes a result for single cells. Tuned means on run 1 of BEELINE's and
Harissa's networks, and on simulations like Harissa's."""

# Levels and states

LARGEST_LOG = 32.0
"""Values above this are no logarithms, even to base 2. Judged."""
GENOME = 200
"""With this many genes a cell's total is its depth. With fewer it is mostly biology. Judged."""
COMMON_PAIRS = 0.25
"""Among fewer genes, this quantile of their covariances is put down to depth. Judged."""
STATE_GENES = 1000
"""A cell's state is read from at most this many genes: those that vary most. Judged."""
COMPONENTS = 50
"""The principal components that make up a state. Tuned: 10 are too few, and more gain little."""

# Dropout

NEAR_ZERO = 0.01
"""The share of a gene's peak below which a level is as good as none. Judged."""
NO_FLOOR = 0.05
"""If this share of the positive levels is near zero, an exact zero is no low reading. Judged."""
NEIGHBOURS = 30
"""How many similar cells stand in for a lost value. Tuned."""
LEAST_DETECTED = 0.2
"""Where fewer of them show the gene, it is taken to be off rather than lost. Judged."""
LEAST_ZEROS = 0.02
"""With a smaller share of zeros among the values, none is filled. Judged."""
MOST_FILLED = 100_000_000
"""Values in a matrix whose gaps are filled, which makes it dense. Numerical."""

# Batches

MOST_BATCHES = 1000
"""Their offsets are dense. Numerical."""

# Pseudotime

BINS = (6, 8, 12, 16, 24, 32, 48)
"""The numbers of bins among which cross-validation chooses. Judged."""
LEAST_CELLS = 5
"""In a bin. Judged."""
SHARED = 0.7
"""Lineages share a stretch if the cosine between their cells' weights is above this. Judged."""
STEPS = 14
"""The steps in which cells are transported along pseudotime. Tuned: 12 to 16 do alike."""
PERMUTATIONS = 50
"""For the test of the order. Numerical."""
SIGNIFICANT = 5.0
"""The standard deviations by which an informative order beats shuffled ones. Judged."""

# Steps

BATCH = 256
"""The most cells on one side of a transport plan, which makes the cost linear. Numerical."""
AT_REST = 0.15
"""A step's weight if its cells stay put, in units of the distance that they move. Judged."""
MOST_PAIRS = 50_000_000
MOST_REGULATORS = 5_000
"""What keeps the dense moments of the regression in memory. Numerical."""
