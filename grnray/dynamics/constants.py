"""The constants of the dynamics, the trees and the maps, and where its value came from.

- *Tuned*: chosen by the accuracy on the tuning data that docs/accuracy.md lists.
- *Judged*: a round number from reasoning about the problem, and not searched.
- *Numerical*: it guards the arithmetic or bounds the work. A result should not hang on it.

A stored model carries the constants that decode it, so changing one here alters only new runs.
"""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Keeps the stages' random streams apart. Only their being different matters."""

    E_STEP = 10
    SCREEN = 11
    MAPS = 12
    TREES = 13
    REGULONS = 14
    DECOYS = 15
    HIDDEN = 16
    PUBLISHED_MAPS = 2019


# Features: how a regulator's level becomes an input

THRESHOLDS = (0.0, 0.13, 0.3, 0.55, 0.9)
"""Each shape's Hill threshold, as a share of the regulator's top level; 0 is a line. Tuned."""
HILL = 3
"""The Hill coefficient of every threshold. Judged."""
LEVEL_PERCENTILES = (2, 98)
"""A regulator's bottom and top level, which one outlier does not move. Judged."""
LEVEL_RANGE = (-0.25, 1.5)
"""Levels are clipped to this, so that an outlier has bounded leverage. Judged."""
EQUALISE = 0.3
"""Inputs are divided by their spread to this power. At 1, a regulator that barely moves would be
expected to matter as much as one that switches. Tuned."""
LEAST_SPREAD = 0.01
"""Added to an input's spread before that. Numerical."""
PUSH_SIZE = 6.0
"""How much larger than a typical regulator's effect a push is expected to be. Tuned."""
WITHIN_STEP = 0.3
"""The mean delay of lag 0, in steps. With none, an edge has no direction. Tuned."""
KNOCKDOWN = 0.8
"""A lost regulator counts with its measured level if under this share of its usual one. Judged."""
ZERO_OFFSET = 0.02
"""Added to linear values, as a share of the gene's mean, so that zero has a logarithm. Judged."""

# Priors of one target's regression

BIAS_RIDGE = 0.01
"""A bias's ridge, relative to an input's: its prior is ten times as wide. Judged."""
NOISE_FLOOR = 0.01
"""The least noise, as a share of a gene's spread, that is told from none. Numerical."""
NOISE_PRIOR_SAMPLES = 2.0
"""What the typical gene's noise level counts for, in samples, towards one gene's. Judged."""
MOST_REGULATORS = 10
MOST_PUSHES = 40
"""A model has room for this many regulators and pushes, and two more inputs. Numerical."""
MOST_FACTORS = 32
REGULATORS_PER_FACTOR = 10
"""Latent factors are at most so many, and one for so many regulators. Judged."""
MOST_OFFSETS = 40
"""With more series than this, offsets are not tried unless asked for. Numerical."""
FACTOR_REGULATORS = 2000
"""The most regulators from which the latent factors are computed. Numerical."""

# The hub prior

REGULATORS_PER_GENE = 2.0
"""What is expected before any data. Judged, from the in-degrees of curated networks."""
HIGHEST_CHANCE = 0.3
"""Of an edge before any data, however few the regulators. Judged."""
DENSITY_SPREAD = 0.3
"""The prior spread of the log of that density. Tuned."""
DENSEST = 1.5
"""No more than this many times as many edges are believed: beyond, they stand in for what the
model lacks, and would raise each other's odds without end. Tuned."""
DENSITY_SLACK = 1.25
"""An estimate of the density may exceed that of the edges just found by this factor. Judged."""
HUB_STRENGTHS = np.arange(0.5, 3.1, 0.25)
HUB_STRENGTH_PRIOR = (1.5, 1.0)
"""The hub strengths that are compared, and their mean and spread before any data. Judged."""
CHANCE_GRID = 16
CHANCE_DEPTH = 6
"""A regulator's log odds are tabulated at so many values, from so far below usual. Numerical."""
NATS_PER_SAMPLE = 1 / 3
"""What a sample seldom exceeds towards naming a regulator. Judged."""

# Empirical Bayes: where each hyperparameter starts, and the values that are compared

STARTS = {
    "transform": 0.5,
    "start_slack": 20.0,
    "steady_slack": 1.0,
    "history_slack": 0.0,
    "protein_time": 1.3,
    "lag_offset": 0.0,
    "background": 0.0,
    "offsets": 0.0,
    "effect_size": 0.5,
}
"""Tuned. Each is one of its `GRID`."""
GRID = {
    "transform": (0.0, 0.25, 0.5, 0.75, 1.0),
    "start_slack": (0.0, 1.0, 4.0, 20.0, 60.0, 200.0),
    "steady_slack": (0.0, 1.0, 4.0, 20.0),
    "history_slack": (0.0, 30.0, 100.0),
    "protein_time": (0.0, 0.4, 0.8, 1.3, 2.0),
    "lag_offset": (-0.3, 0.0, 0.25, 0.45),
    "background": (0.0, 0.3, 1.0, 3.0),
    "offsets": (0.0, 1.0, 10.0),
    "effect_size": (0.25, 0.35, 0.5, 0.7, 1.0),
}
"""Judged, to span what is plausible."""
CLEAR = 3.0
"""A hyperparameter moves only for this much log evidence: a Bayes factor of 20. Judged."""
MEMORIES = np.array([0.02, 0.12, 0.25, 0.4, 0.55, 0.68, 0.8, 0.9, 0.97, 0.995])
PROCESS_SHARES = np.array([0.02, 0.1, 0.3, 0.55, 0.8, 0.98, 0.999])
"""The grid over which each gene's noise is integrated. Its far corner is a random walk. Judged."""
DRIFTING = (0.95, 0.05)
"""Memories above the first start with this share of another's weight. In short series a drift could
otherwise stand in for a treatment. Tuned on simulations."""
DECAY_DOUBT = 0.2
"""The spread of a gene's rate of decay around its estimate, as a share of it. Tuned."""
FREE_START = 4.0
"""The `start_slack` at which half of the drive acts on a series' first state. Judged: at a typical
noise, the start then varies about as much as the gene does."""
SCATTERED_STARTS = 0.6
"""The `timeline.start_scatter` at which the same happens. A lag reaches no further back than the
first sample, so there two targets of one regulator would explain each other. Judged."""
SETTLING_RATE = 0.15
"""A gene that loses less of its level in a step is not taken to start at rest. Tuned on random
walks, so that they give no edge."""
SHORTEST_LAG, LAG_RATIO = 0.1, 1.4
"""Lags within a median step are at least this share of it, and this factor apart. Judged."""
FIRST_NOISE = 0.5
"""The typical noise before any fit, as a share of a gene's spread. Judged."""
LAG_ZERO_WEIGHT = 0.25
LAG_DECAY = 2.0
"""Before any data, a lag of d steps, or of 1 / d, has the weight d ** -LAG_DECAY, and lag 0 its
own. Tuned."""
SAME_SAMPLE = (0.75, 4)
"""The share of the edges that lag 0 needs in order to keep half of the prior, and the power of the
odds with which it gains or loses from there. Tuned."""
RARE = 0.015
"""A lag or a shape with a smaller share of the edges is no longer tried. Numerical."""
PRIOR_EDGES = 5
PROBE_PRIOR_EDGES = 2
"""What the expected shares of lags and shapes count for, in edges: in a round, and in the probe
of lag 0. Judged."""
NOISE_PRIOR_GENES = 0.2
"""Each memory and each process share starts with so many genes. Judged."""
INDEPENDENT_WEIGHT = 0.7
"""What a sample counts for even if residuals look independent, since no model is exact. Tuned."""
FIRST_PUSH_CHANCE = 0.2
PUSH_CHANCES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5])
"""The shares of the genes that a treatment may push directly. Judged."""
TREATMENT_EVIDENCE = 0.05
"""The log evidence per gene and condition that it takes to conclude there was a treatment. Tuned
on untreated simulations."""
HISTORY_EVIDENCE = 0.5
"""The same, per gene and series, for doubting the series' history. Early samples say the most, so
they are not given up for the slight misfit of any fast decay. Tuned."""
REPLICATED = 1.5
"""The design effect from which replicates move together: half of a pair's variance. Judged."""
MOST_ENDS = 64
"""How many ends of the treatment are compared. Numerical."""
SAMPLED_GENES = 256
PROBED_GENES = 48
"""How many genes settle the hyperparameters, and how many settle lag 0. Numerical."""

# Activities as inputs

FIRST_ACTIVITY_SHARE = 0.5
"""Before any data, a regulator acts through its activity as likely as through its mRNA. Judged."""

# The screen and the searches

SWEEPS = 40
"""Of the Gibbs sampler, for each target and round. Tuned for the spread over seeds."""
FIRST_SWEEPS = 10
"""The same for a gene's first draw, which is discarded. Numerical."""
DRAWN_VALUES, MOST_DRAWS = 6000, 6
"""A table of fewer values has each gene drawn several times in a round, up to so many. Tuned for
the spread over seeds."""
SCREENED_SHAPES = 2
"""How many shapes are tried for regulators outside a target's short list. Numerical."""
VARIANTS = 4
"""How many combinations of lag and shape each candidate keeps for the searches. Numerical."""
NEWTON_STEPS = 8
SETTLED = 0.25
"""Gauss-Newton takes at most so many steps, and stops at one that gains less log evidence than
this. Numerical."""
BROOD = 4
"""Children of one parent, which share the cost of looking at its neighbourhood. Numerical."""
DROP_CHANCE = 0.65
"""The share of mutations that may drop an input. Judged."""
MUTATION_POWER = 0.8
PARENT_POWER = 0.6
"""Mutations and parents are drawn by their odds to these powers, to try runners-up. Judged."""
BATCH_SIZES, MANY_WORKERS = (28, 80), 64
"""Targets in a piece of work, which then far outlasts its scheduling: the first number until there
are pieces for so many workers, and never over the second. A shard of islands draws from one
stream, so these change the draws. Numerical."""

# Trees

GATE_ODDS = -2.0
"""The log prior odds of each regulator that joins a gate, beyond those of its edge. Tuned."""
LINEAR_ROOT = 1000.0
"""A root that does not saturate has its two levels so many times as far out. Numerical."""
LARGEST_GATE = 3
"""The most regulators that act together. Judged."""
SPARE_NODES = 4
"""Room for the root and some gates. Numerical."""
TREE_CROSSOVER = 0.05
JOINING = 0.4
"""The share of children that take a subtree, and of broods that try a gate. Judged."""
TREE_TURNS, TURN_SWEEPS = 5, 10
"""The neighbourhoods of so many trees are sampled, with so many sweeps each. Numerical."""

# Maps

HEADROOM = 0.3
"""How far the sigmoid's two levels lie beyond the target's range, as a share of it. Tuned."""
DEVIATION = 1.3
"""How far a regulator's course may deviate from its smoothed one, in typical noises. Tuned."""
QUIETEST_LEVEL = 0.1
"""That grows with the level as the transform implies, after this is added to the level. Judged."""
PASSED_ON = 0.4
"""The share of a deviation's variance that is left after the protein stage. Judged: the sum of the
squared weights at the first `protein_time`."""
BURN_IN = 2
"""The epochs in which a map's courses settle, and which do not count. Tuned."""
ROW_SWEEPS = 25
"""Of the sampler around an island's row, in each epoch. Tuned for the spread over seeds."""
TOURNAMENTS = 0.25
"""The share of parents chosen by Pareto rank. The rest are chosen by evidence. Judged."""
MAP_CROSSOVER = 0.1
"""The share of children with two parents. Judged."""

# The plain map

PLAIN_MARGIN = 15.0
"""The log evidence by which it must lead: a few samples cannot tell it from the general model.
Tuned on simulations."""
PLAIN_JUDGED_GENES = 6
PLAIN_MOST_REGULATORS = 200
"""How many genes that is judged on, and the most regulators of its direct fit. Numerical."""
PLAIN_LOG_ODDS = -1.0
"""Of each edge. Judged, from the densities of 20% and 40% in Liu et al. (2019)."""

# From posterior odds to confidences and predictions

COMPRESSION = 3.0
"""The log odds beyond which calibration curves flatten. Judged."""
LONE_SPIKE = 0.9
"""The share of a regulator's variance from which one sample is cut down to the others. Judged."""
KEPT_PAIRS = 2_000_000
"""Each target keeps its share of so many pairs, or of twice `max_edges` if more. Numerical."""
MEMBERS = 8
"""How many models of each target are stored for predictions. Numerical."""
TRUSTED_MARGIN = 0.5
"""No model is believed further beyond its target's measured range than this share of it. Judged."""
