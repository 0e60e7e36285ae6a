"""Names of genes in every kind of identifier, with a made-up annotation."""

import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.organisms.catalogue import find_organism
from grnray.inputs.organisms.names import GeneNames, check_organism, describe_match

MOUSE = pd.DataFrame(
    [
        ("ENSMUSG01", "Arntl", "11865"),
        ("ENSMUSG02", "Trp53", "22059"),
        ("ENSMUSG03", "Clock", "12753"),
        ("ENSMUSG04", "Clock", ""),
        ("ENSMUSG05", "", ""),
    ],
    columns=["id", "symbol", "other"],
)


def names(genes, table=MOUSE, organism="mouse", symbols=None):
    return GeneNames(organism, table, genes, np.arange(len(genes)), symbols or {})


@pytest.mark.parametrize("gene", ["ENSMUSG01", "ENSMUSG01.12", "11865", "ARNTL", "Arntl", "bmal1"])
def test_any_name_of_a_gene_finds_any_other(gene):
    known = names([gene, "other"])
    assert {known.gene(name) for name in ("Bmal1", "Arntl", "ENSMUSG01.3", "11865")} == {gene}
    assert known.symbols([gene, "other"]) == {gene: "Bmal1"} and known.recognised == 1


def test_a_shared_symbol_means_the_most_abundant_gene_and_a_complex_none():
    known = names(["ENSMUSG04", "ENSMUSG03", "ENSMUSG02", "ENSMUSG05"])
    assert (known.gene("Clock"), known.gene("ENSMUSG04")) == ("ENSMUSG03", "ENSMUSG04")
    assert (known.gene("Tp53"), known.gene("NFKB"), known.gene("")) == ("ENSMUSG02", None, None)


def test_symbols_that_differ_only_in_case_stay_apart():
    fly = pd.DataFrame([("FBgn1", "dl", ""), ("FBgn2", "Dl", "")], columns=MOUSE.columns)
    known = names(["FBgn1", "FBgn2"], fly, "fly")
    assert (known.gene("dl"), known.gene("Dl")) == ("FBgn1", "FBgn2")


def test_the_users_symbols_win():
    known = names(["probe", "ENSMUSG03"], symbols={"probe": "Arntl", "ENSMUSG03": "Trp53"})
    assert [known.gene(name) for name in ("Bmal1", "Tp53", "Clock")] == ["probe", "ENSMUSG03", None]


@pytest.mark.parametrize(
    ("likely", "genes"),
    [
        ("mouse", ["ENSMUSG01.1", "ENSMUSG02.1", "ENSMUSG03.4"]),
        ("mouse", ["Actb", "Trp53", "Gm1234", "0610009B22Rik"]),
        ("human", ["ACTB", "TP53", "ZNF143", "C1orf21"]),
        ("yeast", ["YAL001C", "YAL002W", "YBR056W-A"]),
        ("ecoli", ["b0001", "b0002", "b0003"]),
        ("bsubtilis", ["BSU00010", "BSU_00020", "spo0A"]),
        ("arabidopsis", ["AT1G01010", "At1g01020", "AT1G01030.1"]),
        ("fly", ["FBgn0000008", "CG1234", "CG31000"]),
    ],
)
def test_the_wrong_organism_is_told_the_likely_one(likely, genes):
    check_organism(likely, genes)
    with pytest.raises(InputError, match=f"Use --organism {likely}"):
        check_organism("human" if likely != "human" else "mouse", genes)


def test_unknown_names_and_organisms_are_explained():
    with pytest.raises(InputError, match=r"0 of 2 genes.*may be mouse"):
        describe_match("human", 0, ["11865", "12753"])
    with pytest.raises(InputError, match="Choose among human, mouse"):
        find_organism("rat")
    with pytest.raises(InputError, match="Name the organism"):
        find_organism(None, "folder")
