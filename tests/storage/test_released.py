"""Folders that released versions wrote keep predicting what they predicted then.

Each `NAME.predictions.tsv` was written by the release that wrote the folder `NAME` beside it.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnray
from grnray.storage.result import FORMAT_VERSION
from tests.driving import python

PINNED = sorted((Path(__file__).parent.parent / "fixtures").glob("*.predictions.tsv"))
NUMBERS = ["baseline", "change", "change_hscvfnt", "change_fcm"]


@pytest.mark.parametrize("pinned", PINNED, ids=lambda path: path.name.partition(".")[0])
def test_each_stored_model_predicts_the_same_values(pinned):
    network = grnray.load(pinned.with_name(pinned.name.partition(".")[0]))
    cases = pd.read_csv(pinned, sep="\t").groupby(["how", "held"])
    assert len(cases) == 2 * len(network.study.genes)
    for (how, held), expected in cases:
        predicted = network.predict(**{how: held}).set_index("gene").loc[expected["gene"]]
        np.testing.assert_allclose(predicted[NUMBERS], expected[NUMBERS], rtol=1e-5, atol=1e-4)


def test_every_format_has_its_predictions_pinned():
    expected = {f"result-v{n}.predictions.tsv" for n in range(1, FORMAT_VERSION + 1)}
    assert expected <= {pinned.name for pinned in PINNED}


LATER_RELEASE = """
import numpy as np
from grnray.methods.fcm import constants as published
from grnray.dynamics import constants

for module in (constants, published):  # before any other module has read them
    for name, value in list(vars(module).items()):
        if name.isupper() and isinstance(value, int | float | tuple | np.ndarray):
            changed = 2 * np.asarray(value) + 1
            setattr(module, name, tuple(changed) if isinstance(value, tuple) else changed)

from grnray.methods.stored import Decoding
from tests.storage import test_released

assert Decoding._field_defaults["hill"] == 7
for pinned in test_released.PINNED:
    test_released.test_each_stored_model_predicts_the_same_values(pinned)
"""


def test_other_constants_do_not_change_what_a_stored_model_predicts(tmp_path):
    """Kernels with those constants must not reach the usual cache."""
    own_cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = python("-c", LATER_RELEASE, env=own_cache, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
