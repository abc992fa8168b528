"""The files of `jdc decompose`. They are written as the work goes on, so a long recording is never held whole."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from jdc_cli.arrays import Floats, blocks
from jdc_cli.errors import InputError
from jdc_cli.formats.audio import AudioInfo, audio_info, strong_channel
from jdc_cli.formats.long_audio import SampleFile, new_sample_file, pieces_of
from jdc_cli.formats.owned_folder import OwnedFolder
from jdc_cli.formats.tables import write_csv
from jdc_cli.formats.text import counted
from jdc_cli.formats.track_table import COLUMNS, read_tracks
from jdc_cli.pursuit.atoms import ATOM, Atoms
from jdc_cli.pursuit.decomposition import Guide, Track, decompose
from jdc_cli.pursuit.dictionary import ROWS_PER_SCALE
from jdc_cli.pursuit.probabilistic import Selection
from jdc_cli.pursuit.tracks import extract_tracks
from jdc_cli.report import style
from jdc_cli.report.atoms_picture import draw_atoms, draw_spectrogram, draw_tracks, spectrogram_of
from jdc_cli.seeds import Seeds

ATOMS, TRACKS, RESYNTHESIS, RESIDUAL, PICTURE = (
    "atoms.csv",
    "tracks.csv",
    "resynthesis.wav",
    "residual.wav",
    "atoms.png",
)
FILES = (ATOMS, TRACKS, RESYNTHESIS, RESIDUAL, PICTURE)
ATOM_COLUMNS = ("time_s", "frequency_hz", "scale_s", "phase_rad", "coefficient", "waiting_time", "fell_back")
MOST_TRACKED, MOST_DRAWN = 50_000, 5000
GAP_S = 0.05


@dataclass(frozen=True)
class Request:
    """The options of `jdc decompose`."""

    scales: tuple[int, ...]
    residual_db: float
    max_atoms: int | None
    selection: Selection
    prior: Path | None
    evolve: bool
    frame: int | None
    width_hz: float
    averaging_s: float
    tracks: int
    channel: int | None
    seed: int


class Outcome(NamedTuple):
    channel: int
    atoms: int
    fell_back: int
    tracks: int
    residual_db: float | None
    """None for silence."""


def decompose_file(file: Path, out: Path, request: Request, advance: Callable[[float], None]) -> Outcome:
    """`advance` is told how many more seconds of the recording are done."""
    info, folder = audio_info(file), OwnedFolder(out)
    for given in filter(None, (file, request.prior)):
        if given.resolve() in [(out / name).resolve() for name in FILES]:
            raise InputError(f"{given}: would be replaced by the results. Choose another folder with --out.")
    guide, channel = _guide(request, info), _channel(file, info, request.channel)
    folder.claim(FILES)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=out) as name:
        work = Path(name)
        with (
            new_sample_file(work / RESIDUAL, info.rate_hz, info.frames) as residual,
            new_sample_file(work / RESYNTHESIS, info.rate_hz, info.frames) as original,
        ):
            for piece in pieces_of(file):
                residual.append(piece[channel - 1])
                original.append(piece[channel - 1])
            power = spectrogram_of(original, int(np.clip(max(request.scales) // 4 * 2, 64, 1024)))
            found = decompose(
                residual,
                request.scales,
                residual_db=request.residual_db,
                max_atoms=request.max_atoms,
                refine=request.selection.refine,
                guide=guide,
                block=request.frame,
            )
            strongest, count, fell_back = _write_atoms(work / ATOMS, found, info.rate_hz, advance)
            residual_db = _subtract(original, residual)
        tracks = extract_tracks(strongest, request.tracks, request.width_hz / info.rate_hz, GAP_S * info.rate_hz)
        write_csv(work / TRACKS, COLUMNS, _track_rows(tracks, info.rate_hz))
        title = f"{file.name}: {counted(count, 'atom')}" + f", the strongest {MOST_DRAWN:,} shown" * (
            count > MOST_DRAWN
        )
        _draw(work / PICTURE, title, power, info, strongest[:MOST_DRAWN], tracks, guide)
        # The folder takes the names, and then the files, which may be too large to pass through memory.
        folder.write(dict.fromkeys(FILES, b""))
        for name in FILES:
            (work / name).replace(out / name)
    return Outcome(channel, count, fell_back, len(tracks), residual_db)


def _guide(request: Request, info: AudioInfo) -> Guide | None:
    if not (request.prior or request.evolve):
        return None
    rate_hz, given = info.rate_hz, read_tracks(request.prior) if request.prior else []
    if request.prior and not any(times_s[0] < info.duration_s and hz.min() <= rate_hz / 2 for times_s, hz in given):
        raise InputError(
            f"{request.prior}: puts no mass on the recording, which lasts {info.duration_s:.3f} s and reaches "
            f"{rate_hz / 2:g} Hz. Give points within it, in seconds and hertz."
        )
    tracks = [Track(times_s * rate_hz, hz / rate_hz) for times_s, hz in given]
    selection = request.selection._replace(
        averaging=request.averaging_s * rate_hz * ROWS_PER_SCALE / max(request.scales)
    )
    return Guide(selection, tracks, request.width_hz / rate_hz, request.evolve, Seeds(request.seed).rng("decompose"))


def _channel(file: Path, info: AudioInfo, chosen: int | None) -> int:
    if chosen and chosen > info.channels:
        raise InputError(f"{file}: has {counted(info.channels, 'channel')}, so no channel {chosen}. Choose another.")
    if chosen or info.channels == 1:
        return chosen or 1
    return strong_channel(np.sum([piece.var(axis=1) * piece.shape[1] for piece in pieces_of(file)], axis=0))


def _write_atoms(
    path: Path, found: Iterator[Atoms], rate_hz: int, advance: Callable[[float], None]
) -> tuple[Atoms, int, int]:
    """The strongest atoms, from the first down; how many there were in all; and how many fell back."""
    kept, count, fell_back, done = [np.zeros(0, ATOM)], 0, 0, 0
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(ATOM_COLUMNS)
        for atoms in found:
            table.writerows(_atom_rows(atoms, rate_hz))
            count, fell_back = count + len(atoms), fell_back + int(atoms["fell_back"].sum())
            kept.append(atoms)
            if sum(map(len, kept)) > 2 * MOST_TRACKED:
                kept = [_strongest(kept)]
            reached = int(atoms["position"].max(initial=done))
            advance((reached - done) / rate_hz)
            done = reached
    return _strongest(kept), count, fell_back


def _strongest(batches: list[Atoms]) -> Atoms:
    atoms = np.concatenate(batches)
    return atoms[np.argsort(-atoms["coefficient"], kind="stable")[:MOST_TRACKED]]


def _atom_rows(atoms: Atoms, rate_hz: int) -> Iterator[tuple[str, ...]]:
    for scale, position, frequency, phase, coefficient, wait, _, fell_back in atoms.tolist():
        shape = (f"{value:.9g}" for value in (frequency * rate_hz, scale / rate_hz, phase, coefficient))
        drawn = (f"{wait:.6g}", str(int(fell_back))) if wait >= 0 else ("", "")
        yield f"{position / rate_hz:.12g}", *shape, *drawn


def _track_rows(tracks: list[Track], rate_hz: int) -> Iterator[tuple[int, str, str]]:
    for number, track in enumerate(tracks, 1):
        for time, frequency in zip(*track, strict=True):
            yield number, f"{time / rate_hz:.12g}", f"{frequency * rate_hz:.2f}"


def _subtract(original: SampleFile, residual: SampleFile) -> float | None:
    """Turn the original into the resynthesis. Returns the residual's share of the energy, in dB."""
    energies = np.zeros(2)
    for span in blocks(len(original), 1):
        pair = np.array([original[span], residual[span]], float)
        original[span] = pair[0] - pair[1]
        energies += np.vecdot(pair, pair)
    return float(10 * np.log10(max(energies[1] / energies[0], 1e-30))) if energies[0] else None


def _draw(
    path: Path, title: str, power: Floats, info: AudioInfo, atoms: Atoms, tracks: list[Track], guide: Guide | None
) -> None:
    with style.figure(9, 4.5) as picture:
        axes = picture.subplots()
        draw_spectrogram(axes, power, info.duration_s, info.rate_hz)
        draw_atoms(axes, atoms, info.rate_hz)
        priors = guide.tracks if guide else []
        draw_tracks(axes, priors, info.rate_hz, "prior", style.GREEN, 1.5)
        draw_tracks(axes, tracks, info.rate_hz, "track", style.BLUE, 0.9)
        # Most sounds leave the top of the band without an atom.
        top = 1.5 * np.concatenate([atoms["frequency"], *(track.frequencies for track in priors)]).max(initial=0)
        axes.set(title=title, ylim=(0, info.rate_hz * (min(top, 0.5) or 0.5)))
        if len(atoms) or priors:
            picture.legend(loc="outside lower center", ncols=4)
        style.save(picture, path)
