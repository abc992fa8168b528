import numpy as np
import pytest

from jdc_cli.pursuit.cells import Cells
from jdc_cli.pursuit.formant_models import Word, path_hz

TIMES_S = np.array([0.1, 0.16, 0.24, 0.34])


def test_paths_leave_the_vowel_on_both_sides_and_are_gated():
    """Table A.1, F1: 10 Hz at 1 Hz/ms and then 4 Hz/ms on the way in; 10 Hz at 0.5 and then 10 Hz/ms, backward."""
    word = Word(("female", "aa"), np.array([800, 1200]), TIMES_S)
    np.testing.assert_allclose(path_hz(word, "b", "F1", "to", np.array([0.1, 0.12, 0.2])), [800, 750, np.nan])
    np.testing.assert_allclose(path_hz(word, "b", "F1", "from", np.array([0.2, 0.31, 0.34])), [np.nan, 690, 800])


def test_the_segment_of_zero_length_is_passed_over():
    """Table A.4, F2 from the closure: 10, 0 and 15 Hz, all at 0.5 Hz/ms."""
    word = Word(("female", "ih"), np.array([400, 2400]), TIMES_S)
    assert path_hz(word, "b", "F2", "from", np.array([0.3])) == pytest.approx(2380)


def test_a_cell_20_db_down_passes_half_of_the_thresholds_over_40_db():
    tone = np.sin(0.5 * np.arange(4096)) * np.repeat([7, 0.7], 2048)
    rows = Cells(256, (64, 128), 0.01).acceptance(tone[None], 1)[0].max(axis=1)
    np.testing.assert_allclose(rows[[4, 12]], [1, 0.5], atol=1e-3)
