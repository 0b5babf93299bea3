"""Every public name still gives its recorded outputs: those of 0.1.0, bar what the changelog lists.

After a deliberate change, run this file with the names of the calls to record again, and say why in the
changelog.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from calls import CALLS
from numpy.testing import assert_allclose

ANSWERS = Path(__file__).with_name("answers.json")
SAMPLED_ENTRIES = 5
TOLERANCE = 1e-7  # of an array's largest entry; ill-conditioned spectra differ by 1e-9 between solvers
ZERO = 1e-10  # of its limit: a smaller Q residual is pure rounding, and is recorded as 0


def digest(value):
    """Text as it is; numbers as their shape, then their largest, their mean size and a few entries."""
    if isinstance(value, str):
        return value
    entries = np.asarray(value, float).ravel()
    if not entries.size:
        return [list(np.shape(value)), []]
    sizes = np.abs(np.where(np.isfinite(entries), entries, 0))
    places = np.unique(np.linspace(0, entries.size - 1, SAMPLED_ENTRIES).astype(int))
    numbers = [sizes.max(), sizes.mean(), *entries[places]]
    return [list(np.shape(value)), [float(f"{number:.9g}") for number in numbers]]


def digests(call):
    outputs = CALLS[call]()
    if "q" in outputs and outputs["q"].max() < ZERO * outputs["q_limit"]:
        outputs["q"] = 0 * outputs["q"]
        outputs["q_contributions"] = 0 * outputs["q_contributions"]
    return {name: digest(value) for name, value in outputs.items()}


@pytest.fixture(scope="module")
def answers():
    return json.loads(ANSWERS.read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("call", CALLS)
def test_outputs_are_as_recorded(call, answers):
    outputs = digests(call)
    assert outputs.keys() == answers[call].keys()
    for name, recorded in answers[call].items():
        if isinstance(recorded, str):
            assert outputs[name] == recorded, name
            continue
        shape, numbers = recorded
        assert outputs[name][0] == shape, name
        largest = numbers[0] if numbers else 0
        assert_allclose(outputs[name][1], numbers, rtol=0, atol=TOLERANCE * largest, err_msg=name)


def record(calls):
    """Write these calls' outputs to the answers, one call a line."""
    known = json.loads(ANSWERS.read_text(encoding="utf-8"))
    known |= {call: digests(call) for call in calls}
    lines = [f"{json.dumps(call)}: {json.dumps(known[call], separators=(',', ':'))}" for call in CALLS]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    record(sys.argv[1:] or CALLS)
