"""What the charts of a method's search show, in words."""

from grnray.data.result import Result

_PENALISED = "Penalised RMS error (s.d. of the gene)"
_BEST = "Each target's best so far, raised by the cost of its inputs and averaged over the targets."
_WORDS = {
    ("hscvfnt", "default"): (
        "Generation",
        _PENALISED,
        f"{_BEST} If it still falls at its end, raise hscvfnt.generations.",
    ),
    ("fcm", "default"): (
        "Epoch",
        _PENALISED,
        f"{_BEST} Between epochs the islands also revise {{revised}}, which alone can lower it: "
        "a fall need not mean better maps. fcm.epochs lengthens the search.",
    ),
    ("hscvfnt", "paper"): (
        "Generation",
        "Penalised RMS error (values from 0 to 1)",
        f"{_BEST} If it still falls at its end, raise hscvfnt.generations.",
    ),
    ("fcm", "paper"): (
        "Maps evaluated",
        "Mean squared error (values from 0 to 1)",
        "The paper's Data Error of the best map so far. If it still falls at its end, raise "
        "fcm.evaluations.",
    ),
}


def search_words(network: Result, method: str) -> dict[str, str]:
    """The titles of the axes `step` and `error`, and the `reading` of the curve."""
    settings = network.run["settings"]
    unknown = "Step of the search", "Error", "The best error so far, as the method measures it."
    step, error, reading = _WORDS.get((method, settings["preset"]), unknown)
    revised = (
        "the prior on hubs" if network.run.get("format_version") == 1 else "the regulators' courses"
    )
    if method == "fcm" and settings.get("fcm", {}).get("computed") is False:
        reading = f"{_BEST} If it still falls at its end, raise fcm.epochs."
    return {"step": step, "error": error, "reading": reading.format(revised=revised)}
