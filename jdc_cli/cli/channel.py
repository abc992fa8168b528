"""`jdc channel`: impulse responses as files."""

from pathlib import Path
from typing import Annotated

import typer

from jdc_cli.cli.options import Changes, ConfigName
from jdc_cli.errors import InputError

Out = Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)]
PICTURE, ESTIMATE_SUFFIX = "responses.png", "-response.wav"


def simulate(
    config: ConfigName,
    out: Out,
    count: Annotated[int | None, typer.Option(min=1, max=10**4, help="Default: 40, or all of a finite set.")] = None,
    changes: Changes = None,
) -> None:
    """Draw responses from a config's channel, at its dataset's rate."""
    from jdc_cli.channels.base import require_rate
    from jdc_cli.channels.files import SIMULATED_PREFIX
    from jdc_cli.channels.taps import require_room
    from jdc_cli.experiment.loading import load_experiment, overrides_of
    from jdc_cli.formats.audio import wav_bytes
    from jdc_cli.formats.owned_folder import OwnedFolder
    from jdc_cli.formats.text import counted
    from jdc_cli.report.responses import responses_picture
    from jdc_cli.seeds import Seeds

    variants = load_experiment(config, overrides_of(changes or ())).variants
    first = variants[0].config
    if any(variant.config.channel != first.channel for variant in variants):
        raise InputError(f"{config}: varies its channel. Choose one, with --set vary=null or --set channel.range_m=M.")
    rate_hz = require_rate(first.dataset.open().rate_hz, "jdc channel simulate")
    channel = first.channel.open(rate_hz)
    count = min(count or channel.size or 40, channel.size or 10**4)
    require_room(count, channel.shape[0])
    responses = channel.draw(count, Seeds(first.seed).rng("simulate"))
    prefix = SIMULATED_PREFIX if channel.synthetic else "converted-"
    files = {f"{prefix}{number:05}.wav": wav_bytes(each, rate_hz) for number, each in enumerate(responses, 1)}
    what = f"{counted(count, 'response')} of {first.channel.kind}{' (synthetic)' if channel.synthetic else ''}"
    OwnedFolder(out).write(files | {PICTURE: responses_picture([(each, rate_hz) for each in responses], what)})
    typer.echo(f"Wrote {what} at {rate_hz:g} Hz, and {PICTURE}, to {out}.")


def estimate(
    probe: Annotated[Path, typer.Argument(help="The chirp, or other broadband sound, that was played.")],
    recordings: Annotated[list[Path], typer.Argument(help="Recordings of it: files or folders.")],
    out: Out,
    duration_s: Annotated[
        float | None, typer.Option(min=0.001, max=600, help="Length of a response. Default: until it meets the noise.")
    ] = None,
) -> None:
    """Estimate a response from each recording of a probe. Each channel of a recording gives one."""
    from jdc_cli.channels.estimation import estimate_responses
    from jdc_cli.formats.audio import find_audio, wav_bytes
    from jdc_cli.formats.owned_folder import OwnedFolder
    from jdc_cli.formats.text import counted
    from jdc_cli.report.responses import responses_picture

    sources: dict[str, Path] = {}
    for file in find_audio(recordings):
        if file.resolve() == probe.resolve() or (file.name.endswith(ESTIMATE_SUFFIX) and file not in recordings):
            continue
        if (other := sources.setdefault(file.stem.casefold(), file)) != file:
            raise InputError(f"{file} and {other} would give responses of one name. Rename one of them.")
    if not sources:
        raise InputError(f"{recordings[0]}: has no recording other than the probe. Give the recordings after it.")
    estimates = {file: estimate_responses(probe, file, duration_s) for file in sources.values()}
    files = {file.stem + ESTIMATE_SUFFIX: wav_bytes(each.responses, each.rate_hz) for file, each in estimates.items()}
    every = [(response, each.rate_hz) for each in estimates.values() for response in each.responses]
    what = counted(len(every), "estimated response")
    OwnedFolder(out).write(files | {PICTURE: responses_picture(every, what)}, keep_others=True)
    for file, (responses, rate_hz, range_db) in estimates.items():
        typer.echo(f"{file.name}: {responses.shape[1] / rate_hz:.3f} s, peak {range_db:.0f} dB above the noise")
    typer.echo(f"Wrote {what}, and {PICTURE}, to {out}.")
