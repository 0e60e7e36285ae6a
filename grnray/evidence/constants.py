"""The constants of the sources of evidence, marked as in `dynamics.constants`."""

# Regulons and activities

REGULON_PRIOR_GENES = 0.3
"""Added to each regulon's size. Judged."""
LARGEST_REGULON = 0.75
"""The most that one regulon may hold of the genes that it is learned on. Judged."""
PROFILE_OFFSET = 0.1
"""Added to linear values, as a share of the gene's mean, before their logarithm. Judged."""
WHITENING_FLOOR = 3.0
"""Directions under this many times the median singular value are not whitened. Tuned."""
SPECTRUM_GENES, MOST_COORDINATES = 4000, 300
"""How many genes give the directions of the profiles, and how many are kept. Numerical."""
KERNEL_PRECISIONS = (1.0, 0.05)
"""The weights of the course and of the traits in the Gaussian process's squared distance. Tuned."""
MEMBERSHIP_NOISE = 2.0
"""The variance of membership in a regulon, over the part that position explains. Tuned."""
VOTE_SHARPNESS = (4.0, 2.0)
VOTE_DOUBT = 0.1
"""Of the two votes, and the share of each that goes by the regulons' sizes alone. Tuned."""
LANDMARKS = 1500
"""The most known genes that span the Gaussian process, and that are left out in turn. Numerical."""
FEWEST_KNOWN = 10
"""With fewer known genes, no regulon is learned. Judged."""
UNLISTED_PAIRS = 40_000
"""About how many stand for all unlisted pairs when evidence is weighed. Numerical."""
EVIDENCE_SPREAD = 2.0
"""The prior spread of the weight of each kind of evidence from similar genes. Judged."""
LEAST_REACH = 0.4
"""A prior is taken to hold at least this share of the genes that resemble its own. Judged."""
SHUFFLED_COPIES = 7
"""With the prior itself, eight pieces of work. Numerical."""
LEAST_NULL_SPREAD = 1.5
"""Added to the spread of their gains, for the dynamics and for having so few copies. Judged."""
NATS_PER_EDGE = 0.3
"""What expression is expected to say about an edge of a sound prior. Judged."""
RESPONDING = 0.3
"""The share of a sound prior's regulons that are expected to move together. Judged."""
COHERENT = 0.05
"""The p-value under which a regulon's genes are alike enough to show an activity. Judged."""
ACTIVITY_FOLDS = 5
"""A target is explained by activities from the genes of the other folds. Judged."""
ACTIVITY_ROUNDS = 3
"""Of EM over the regulons' members. Judged."""
WRONG_SIGN = 0.2
"""The odds of a listed gene's following its regulon against its listed sign. Judged."""
AMPLE_LEVEL = 0.5
"""The normal score of a level beyond which more of a regulator is no more evidence. Judged."""
OWN_COURSE = 0.7
"""The correlation with its regulator's mRNA that shows which way up an activity is. Judged."""

# The margin of correlation

ALIKE = 0.005
"""The largest 1 − r² between regulators that share their credit. Judged."""
MARGIN_POWER = 0.5
"""A margin is believed as far as the share that only its regulator explains, to this power. That
is about its partial correlation. Tuned on B. subtilis."""
DECOYS = (32, 2000)
"""As many decoys as regulators, but within these bounds where there are enough genes. Numerical."""
