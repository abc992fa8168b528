import csv

import numpy as np

from jdc_cli.pursuit.atoms import ATOM
from jdc_cli.pursuit.discriminant import frame_vectors, measures, verdicts
from jdc_cli.pursuit.probabilistic import Selection
from jdc_cli.pursuit.race import Race

SUMS, MEASURES = ["rho1", "rho2", "rho3", "n_atoms"], ["rho1_norm", "rho2_norm", "rho3_norm", "rho"]
CASE = ["speaker", "vowel", "consonant", "formant", "direction"]


def columns(shared, name, keys):
    with (shared / "reference" / f"pursuit_{name}.csv").open() as file:
        return np.array([[row[key] for key in keys] for row in csv.DictReader(file)])


def test_it_reproduces_the_108_rows_of_appendix_b(shared):
    ours = measures(columns(shared, "scores", SUMS).astype(float))
    assert len(ours) == 108
    np.testing.assert_allclose(ours, columns(shared, "scores", MEASURES).astype(float), atol=2e-6, rtol=0)


def test_it_reproduces_142_of_the_144_decisions_and_the_12_percentages(shared):
    cases = columns(shared, "decisions", CASE)
    assert np.array_equal(cases, columns(shared, "scores", CASE)[::3])
    costs = measures(columns(shared, "scores", SUMS).astype(float)).reshape(36, 3, 4)
    ours = np.array([verdicts(each.T, "bdg".index(case[2])) for each, case in zip(costs, cases, strict=True)])
    # Table 5.1 prints i for the distance of b1 and b3, which Appendix B shows to be 0.
    assert np.argwhere(ours != columns(shared, "decisions", MEASURES)).tolist() == [[0, 2], [2, 2]]
    percentages = np.rint(100 * np.mean(ours.reshape(3, 12, 4) == "1", axis=1))
    assert percentages.tolist() == [[83, 75, 33, 83], [75, 58, 25, 67], [83, 67, 50, 83]]


def test_the_weights_are_those_behind_the_first_row_of_appendix_b():
    ours = measures(np.array([626.432560, 57.125, 3.083333, 15]))
    np.testing.assert_allclose(ours, [39.152035, 3.570313, 0.192708, 0.941260], atol=1e-6)


def test_a_frame_ends_at_its_first_miss_and_an_empty_one_is_penalised():
    atoms = np.zeros((2, 4), ATOM)
    atoms["waiting_time"], atoms["coefficient"], atoms["distance"] = [2, 4, 200, 1], 0.5, [1, 0, np.nan, 5]
    atoms["fell_back"] = [[0, 0, 1, 0], [1, 0, 0, 0]]
    assert frame_vectors(atoms).tolist() == [[12, 3, 0.5, 2], [1000, 100, 10, 0]]


def test_the_race_stops_reading_frames_once_a_model_leads():
    frame = np.zeros((3, 1), ATOM)
    frame["waiting_time"] = np.exp([[1], [2], [5]])
    race, frames = Race(256, (128,), Selection(), 1, True, "log-waiting"), iter([frame] * 10)
    assert len(race.until_clear(frames, 2.5)) == 3
    assert len(race.until_clear(frames, None)) == 7
