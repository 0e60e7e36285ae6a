"""A folder with a file for each sample, as HTSeq, STAR, Salmon, kallisto and RSEM write them."""

import re
from collections import defaultdict
from contextlib import suppress
from statistics import mode

import numpy as np
import pandas as pd

from grnray.data.wording import count, quote, some
from grnray.errors import InputError
from grnray.inputs.readers import limits
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.source import Source
from grnray.inputs.readers.table import Table, open_table
from grnray.storage.location import Location

_OWN = re.compile(r"(quant(\.genes)?\.sf|abundance\.tsv|ReadsPerGene\.out\.tab)(\.gz)?$")
"""A sample's file, where each has a folder."""
_ENDING = re.compile(
    r"(?:[._-]?ReadsPerGene|[._-](?:htseq|raw|genes?|read|feature|quant|abundance|kallisto|salmon)|"
    r"[._-]?counts?|\.[a-z]{2,})*$",
    re.I,
)
_READS = re.compile(r"\.(bam|sam|cram|fastq|fq)(\.gz)?$")
_COUNTS = ("NumReads", "est_counts", "expected_count")
_STRANDED = 0.8
"""A library is stranded if one strand has this share of the reads."""


def join_files(folder: Location) -> Source:
    """The table of the largest group of files that list the same genes, a column for each."""
    entries = [one for one in folder.list() if not one.name.startswith(".")]
    groups: dict[int, dict[str, Table]] = defaultdict(dict)
    cells = 0
    for entry in (one for one in entries if not _READS.search(one.name)):
        inside = (
            [one for one in entry.list() if _OWN.search(one.name)] if entry.is_dir() else [entry]
        )
        with suppress(InputError, IndexError):  # such as a log, which the note names
            table = open_table(inside[0], "sample")
            if table.width > 1 and (table[1:, -1].kinds == NUMBER).all():
                groups[table.width][entry.name] = table
                cells += table.index.size
        limits.check_bytes(folder.name, 10 * cells)
    files = max(groups.values(), key=len, default={})
    genes = {name: hash(frozenset(table[:, 0].texts())) for name, table in files.items()}
    if len(files) < 3:
        raise InputError(
            f"{folder} is a folder, but has no 3 files that list genes with their counts, "
            "and no matrix.mtx. Name the table in it, or join its files into one."
        )
    usual = mode(genes.values())
    ending = mode(_ENDING.findall(name)[0] for name in files)
    if odd := [name for name in files if genes[name] != usual and name.endswith(ending)]:
        raise InputError(
            f"In {folder}, {some(odd)} and the other files list different genes. Count all "
            "samples alike, or move the odd files out."
        )
    files = {name: table for name, table in files.items() if genes[name] == usual}
    rest = [one.name for one in entries if one.name not in files]
    column, what = _counts(list(files.values()))
    columns = {}
    for name, table in files.items():
        body = table if table[0, column].kinds == NUMBER else table[1:]
        body[:, 0].check_unique("gene", "Give it one row.")
        columns[name.removesuffix(ending)] = pd.Series(
            body[:, column].numbers(), body[:, 0].texts()
        )
    notes = [f"Joined {count(len(files), 'file')} of {folder.name}, taking {what}."]
    notes += [f"Skipped {some(rest)}."] * bool(rest)
    return Source(folder.name, pd.DataFrame(columns).rename_axis("gene"), tuple(notes))


def _counts(tables: list[Table]) -> tuple[int, str]:
    """The column that holds them, and what to call it."""
    first, header = tables[0], tables[0][0].texts()
    if header[0] == "N_unmapped":
        strands = sum(table[4:, 2:].numbers().sum(0) for table in tables)
        column = 2 + int(np.argmax(strands)) if np.max(strands) > _STRANDED * np.sum(strands) else 1
        return column, f"STAR's {('unstranded', 'forward', 'reverse')[column - 1]} counts"
    if named := [n for n, heading in enumerate(header) if heading in _COUNTS]:
        return named[0], quote(header[named[0]])
    if header[0] != "Geneid" and (first[1:, 1:].kinds == NUMBER).all(0).sum() > 1:
        raise InputError(
            f"{first.name} has several columns of numbers ({some(header[1:])}). Join the one that "
            "you mean from all files into one table."
        )
    return first.width - 1, "the last column"
