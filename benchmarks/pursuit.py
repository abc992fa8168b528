"""Pursuit beside the literal algorithm, and `jdc decompose` on ever longer sounds: python -m benchmarks.pursuit"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.datasets.vcv.synthesiser import RATE_HZ
from jdc_cli.pursuit.atoms import ATOM, remove, workspace
from jdc_cli.pursuit.decomposition import decompose
from jdc_cli.pursuit.dictionary import Dictionary, dyadic_scales
from jdc_cli.pursuit.matching import matching_pursuit
from jdc_cli.pursuit.priors import ridge
from jdc_cli.pursuit.probabilistic import Selection
from jdc_cli.pursuit.race import Race, pre_emphasise

RACE = Race(256, dyadic_scales(2, 128), Selection(beta=0.4, cap=200.0), 20, shared_path=False, measure="discriminant")
SCALES = dyadic_scales(16, 1024)


def speech(seconds, rng):
    """Synthetic words, end to end, 30 dB above white noise."""
    words = VcvSettings().open().draw(2 * min(seconds, 10), rng).read(slice(None)).ravel()
    return np.resize(words, seconds * RATE_HZ) + 0.03 * rng.standard_normal(seconds * RATE_HZ)


def literal(dictionary, signal, count, prior=None, rng=None):
    """Every inner product again for each atom, by jdc's own folded FFTs, and one candidate drawn at a time."""
    residual, atom, work = signal.copy(), np.zeros(1, ATOM), workspace(dictionary.scales[-1])
    blocks = dictionary.blocks[["scale", "hop", "positions"]].tolist()
    cumulative = None if prior is None else np.cumsum(prior) / prior.sum()
    for _ in range(count):
        matches = [np.abs(dictionary.transform(residual[None], index)[0]) for index in range(len(blocks))]
        places = [np.unravel_index(each.argmax(), each.shape) for each in matches]
        best, index, place = max((matches[i][place], i, place) for i, place in enumerate(places))
        for _ in range(0 if prior is None else int(RACE.selection.cap)):
            column, row = divmod(int(cumulative.searchsorted(rng.random())), prior.shape[1])
            at, frequency = row * dictionary.row_step, column / (len(prior) - 1)
            near = [(min(int(at / hop + 0.5), n - 1), int(frequency * scale + 0.5)) for scale, hop, n in blocks]
            candidate = max((matches[i][place], i, place) for i, place in enumerate(near))
            if candidate[0] >= RACE.selection.beta * best:
                _, index, place = candidate
                break
        scale, hop, _ = blocks[index]
        atom["scale"], atom["position"], atom["frequency"] = scale, place[0] * hop, place[1] / (2 * scale)
        remove(residual, atom[0], work)
    return count


def microseconds_each(function, repeats=3):
    """The least CPU time per atom of some calls, each of which returns its number of atoms."""
    times = []
    for _ in range(repeats):
        start, count = time.process_time(), function()
        times.append((time.process_time() - start) / count * 1e6)
    return min(times), count


def compare(task, ours, theirs):
    (fast, _), (slow, _) = microseconds_each(ours), microseconds_each(theirs)
    print(f"| {task} | {fast:,.1f} | {slow:,.0f} | {slow / fast:,.0f}× |")


def main():
    rng, dictionary = np.random.default_rng(0), RACE.dictionary
    frames = RACE.frames(pre_emphasise(speech(1, rng)), 0, 60)
    prior = ridge(dictionary, np.full(len(dictionary.plane_times), 850 / RATE_HZ), 50 / RATE_HZ)
    priors = np.broadcast_to(prior, (len(frames), 1, *prior.shape))
    print("| pursuit | jdc, µs per atom | literal, µs per atom | speed-up |\n| --- | ---: | ---: | ---: |")
    compare(
        "Probabilistic, the thesis's frames (256 samples, scales 2 to 128, 20 atoms)",
        lambda: sum(atoms.size for atoms in RACE.run(frames, priors, rng)),
        lambda: sum(literal(dictionary, frame, RACE.atoms, prior, rng) for frame in frames),
    )
    second, whole = speech(1, rng), Dictionary(RATE_HZ, SCALES)
    compare(
        "Matching, 1 s (scales 16 to 1024, 400 atoms)",
        lambda: len(matching_pursuit(whole, second, max_atoms=400)[0]),
        lambda: literal(whole, second, 400),
    )
    print("\n| decomposition to −20 dB, 16 kHz, scales 16 to 1024 | atoms | CPU s | µs per atom |")
    print("| --- | ---: | ---: | ---: |")
    for seconds in (10, 60, 600):
        sound = speech(seconds, rng)
        each, count = microseconds_each(lambda sound=sound: sum(map(len, decompose(sound.copy(), SCALES))), 2)
        print(f"| {seconds} s | {count:,} | {each * count / 1e6:.2f} | {each:.1f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
