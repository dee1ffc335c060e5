import numpy as np
import pytest

from truegain.transport.summaries import decision_laws, observable_kernel


def test_records_with_one_summary_get_one_decision():
    kernel = observable_kernel(["good", "good", "poor"])
    assert decision_laws(kernel, [[0.8, 0.2], [0, 1]]).tolist() == [[0.8, 0.2], [0.8, 0.2], [0, 1]]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="compaction must sum to one"):
        decision_laws([[0.5, 0.4]], np.eye(2))
    with pytest.raises(ValueError, match="rule must have a row for each of the 2"):
        decision_laws(np.eye(2), [[1]])
