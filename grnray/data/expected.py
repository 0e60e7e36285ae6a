"""How many of some edges are expected to be false, with known and new ones told apart."""

import pandas as pd


def expected_false(edges: pd.DataFrame) -> str:
    """As a sentence. An edge is known if the prior lists it."""
    if "in_prior" not in edges:
        return f"{_estimate(edges, ' of them').capitalize()} expected to be false."
    kinds = {"known": edges[edges["in_prior"]], "new": edges[~edges["in_prior"]]}
    return " ".join(
        f"Of the {len(part):,} {kind}, {_estimate(part, '')} expected to be false."
        if len(part)
        else f"None is {kind}."
        for kind, part in kinds.items()
    )


def _estimate(edges: pd.DataFrame, of: str) -> str:
    false = float((1 - edges["confidence"]).sum())
    if false < 1:
        return f"less than one{of} is"
    return (
        f"about {false:,.0f}{of} ({false / len(edges):.0%}) {'is' if round(false) == 1 else 'are'}"
    )
