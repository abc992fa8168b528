"""`jdc decompose`: a recording as a sum of Gabor atoms."""

import re
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.cli.terminal import progress, warn
from jdc_cli.errors import InputError

LARGEST_SCALE = 1 << 16
NEED_A_PRIOR = ("beta", "cap", "fall_back", "averaging_s", "seed")


def decompose(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The recording.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write to. Default: results/NAME-atoms.")] = None,
    scales: Annotated[
        str, typer.Option(help="The atoms' widths in samples: SMALLEST:LARGEST, which doubles, or a comma list.")
    ] = "16:1024",
    residual_db: Annotated[
        float, typer.Option(min=-100, max=-0.01, help="Stop when this share of the energy is left.")
    ] = -20.0,
    max_atoms: Annotated[int | None, typer.Option(min=1, help="Stop sooner, after this many atoms.")] = None,
    refine: Annotated[bool, typer.Option("--refine", help="Move atoms off the lattice: fewer, but slower.")] = False,
    tracks: Annotated[int, typer.Option(min=0, max=1000, help="The most tracks to extract.")] = 8,
    width_hz: Annotated[float, typer.Option(min=0.001, max=1e6, help="The spread of a track, or of a prior.")] = 50.0,
    channel: Annotated[int | None, typer.Option(min=1, help="Which to read, from 1. Default: the strongest.")] = None,
    prior: Annotated[
        Path | None, typer.Option(help="Seek atoms near these tracks: a table of track, time_s and frequency_hz.")
    ] = None,
    evolve: Annotated[
        bool, typer.Option("--evolve", help="Let each frame's atoms shape the next one's prior.")
    ] = False,
    beta: Annotated[
        float, typer.Option(min=0.001, max=1, help="With a prior: the share of the best match that an atom must reach.")
    ] = 0.3,
    cap: Annotated[float, typer.Option(min=1, help="With a prior: the longest wait for an atom, in draws.")] = 1000,
    fall_back: Annotated[
        bool, typer.Option(help="With a prior: at the cap, take the best atom, or else leave the frame.")
    ] = True,
    averaging_s: Annotated[
        float, typer.Option(min=0, help="With a prior: average the matches over time, with this deviation.")
    ] = 0.0,
    frame: Annotated[
        int | None, typer.Option(min=16, max=1 << 20, help="Samples decomposed together. Default: to suit the scales.")
    ] = None,
    seed: Annotated[int, typer.Option(help="With a prior: decides the draws.")] = 0,
) -> None:
    """Decompose a recording into Gabor atoms, and draw them."""
    from jdc_cli.formats.audio import audio_info
    from jdc_cli.formats.text import counted
    from jdc_cli.pursuit.probabilistic import Selection
    from jdc_cli.report.decomposed import Request, decompose_file

    numbers = {"residual-db": residual_db, "width-hz": width_hz, "beta": beta, "cap": cap, "averaging-s": averaging_s}
    if name := next((name for name, value in numbers.items() if not isfinite(value)), None):
        raise InputError(f"--{name}: is not a finite number. Give one.")
    for option in context.command.params:
        if option.name in NEED_A_PRIOR and context.params[option.name] != option.default and not (prior or evolve):
            flag = (option.secondary_opts or option.opts)[0]
            raise InputError(f"{flag}: has no effect without a prior. Add --prior or --evolve, or remove it.")
    selection = Selection(beta=beta, cap=float(cap), fall_back=fall_back, refine=refine)
    request = Request(
        _scales(scales),
        residual_db,
        max_atoms,
        selection,
        prior,
        evolve,
        frame,
        width_hz,
        averaging_s,
        tracks,
        channel,
        seed,
    )
    info, out = audio_info(file), out or Path("results") / f"{file.stem}-atoms"
    with progress(file.name, info.duration_s, "seconds") as advance:
        outcome = decompose_file(file, out, request, advance)
    which = f"Channel {outcome.channel} of {file.name}" if info.channels > 1 else file.name
    if outcome.residual_db is None:
        print(f"{which} is silent, so it has no atoms.")
    else:
        fell_back = f" ({outcome.fell_back:,} not from the prior)" if (prior or evolve) and fall_back else ""
        found = f"{counted(outcome.atoms, 'atom')}{fell_back} and {counted(outcome.tracks, 'track')}"
        print(f"{which}: {found}, leaving a residual of {outcome.residual_db:.1f} dB.")
        if outcome.residual_db > residual_db + 0.05 and fall_back and outcome.atoms != max_atoms:
            warn(f"The residual did not reach {residual_db:g} dB. More --scales may describe this sound better.")
    print(f"The atoms, tracks, resynthesis, residual and picture are in {out}.")


def _scales(text: str) -> tuple[int, ...]:
    from jdc_cli.pursuit.dictionary import dyadic_scales

    given = [int(each) if re.fullmatch("[0-9]{1,6}", each.strip()) else 0 for each in re.split("[,:]", text)]
    is_range = ":" in text
    if any(scale % 2 or not 2 <= scale <= LARGEST_SCALE for scale in given) or (
        is_range and (len(given) != 2 or given[0] > given[1])
    ):
        raise InputError(
            f"--scales: cannot use '{text}'. Give even numbers of samples from 2 to {LARGEST_SCALE}, "
            "as a range like 16:1024 or a list like 64,512."
        )
    return dyadic_scales(*given) if is_range else tuple(sorted(set(given)))
