"""Making every exhibit, or reading it back when neither code nor configs have changed since."""

import json
from collections.abc import Callable
from contextlib import suppress

from pydantic import TypeAdapter

from jdc_cli.experiment.fingerprint import PACKAGE, code_digest, hashed, versions
from jdc_cli.experiment.loading import shipped_configs
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.reference import anderson_sweeps, chaudhari
from jdc_cli.reference.anderson_pictures import pictures
from jdc_cli.reference.anderson_timing import timing
from jdc_cli.reference.exhibits import Exhibit
from jdc_cli.reference.index import write_index
from jdc_cli.reference.workshop import Workshop

Step = Callable[[Workshop], list[Exhibit]]
OURS = {
    "beyond-the-theses": (
        "Beyond the theses",
        "The ceiling bounds the methods that see two subbands. auto and log-mel-svm pass it because they see the "
        "whole spectrum.",
    ),
    "example-channels": ("Example channels", "Accuracy on hard against the number of example channels."),
    "range": ("Range", "Accuracy against range, at a fixed source level and noise level."),
    "digits-blurred": ("Blurred digits", "Anderson's methods on real images, through simulated blur."),
    "vcv": ("Pursuit in a room", "Chaudhari's method, as printed and as improved, beside today's practice."),
}


def pursuit(workshop: Workshop) -> list[Exhibit]:
    return chaudhari.draw(workshop.folder, workshop.quick)


def ours(workshop: Workshop) -> list[Exhibit]:
    return [workshop.curves(title, caption, {"": workshop.run(name)}) for name, (title, caption) in OURS.items()]


def build(workshop: Workshop) -> list[Exhibit]:
    sweeps = anderson_sweeps
    simulated = (sweeps.signals, sweeps.deconvolution, sweeps.dependence, sweeps.narrowband)
    steps = (pictures, timing, *simulated, sweeps.trumpet, sweeps.bowhead, pursuit)
    theses = [exhibit for step in steps for exhibit in _made(workshop, step)]
    exhibits = sorted(theses, key=lambda exhibit: exhibit.title) + _made(workshop, ours)
    write_index(workshop.folder, exhibits, quick=workshop.quick)
    return exhibits


def _made(workshop: Workshop, step: Step) -> list[Exhibit]:
    configs = [path.read_text(encoding="utf-8") for path in shipped_configs().values()]
    stamp, note = hashed(code_digest([PACKAGE]), versions(), configs), workshop.folder / f"runs/{step.__name__}.json"
    with suppress(OSError, ValueError, LookupError):
        exhibits = TypeAdapter(list[Exhibit]).validate_python(json.loads(note.read_bytes())[stamp])
        if all((workshop.folder / file).is_file() for exhibit in exhibits for file in exhibit.files):
            return exhibits
    exhibits = step(workshop)
    write_atomically(note, json.dumps({stamp: exhibits}).encode())
    return exhibits
