"""What a run keeps: every prediction, and what is needed to report on it without the data."""

import base64
import io
import zlib
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PlainSerializer, PlainValidator

from jdc_cli.classifiers.settings import Metric

FORMAT_VERSION = 1


def _pack(array: NDArray[Any]) -> str:
    data = io.BytesIO()
    np.save(data, array, allow_pickle=False)
    return base64.b64encode(zlib.compress(data.getvalue())).decode()


def _unpack(value: Any) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return value
    try:
        return np.load(io.BytesIO(zlib.decompress(base64.b64decode(value))), allow_pickle=False)
    except (zlib.error, TypeError, EOFError) as error:
        raise ValueError("not a packed array") from error


Packed = Annotated[NDArray[Any], PlainValidator(_unpack), PlainSerializer(_pack)]


class Draw(BaseModel):
    """One trial's test set, which every SNR and classifier shares."""

    repeat: int
    fold: int
    labels: Packed
    ids: Packed | None
    """Which recordings of a finite set were tested. None for fresh draws."""
    groups: Packed | None
    training_size: int
    warnings: list[str]


class Cell(BaseModel):
    """One classifier at one SNR in one draw."""

    predictions: Packed
    chosen: dict[str, Any]
    features: list[str]
    seconds: float
    class_snrs: list[float]
    """The test signals' power over the noise's, by class, as achieved. Zero for a class that was not tested."""


class Gallery(BaseModel):
    """A few of the first trial's signals, channels and features, small enough to keep and draw."""

    snr_db: float | None
    rate_hz: float | None
    duration_s: float | None
    classes: list[str]
    clean: Packed
    received: Packed
    """One for each class: spectrograms in dB, or else the signals or images themselves."""
    responses: Packed
    response_step: int
    """A long response is kept as its extremes over runs of this many samples."""
    feature_names: list[str]
    clean_features_db: Packed | None = None
    clean_labels: Packed | None = None
    received_features_db: Packed | None = None
    received_labels: Packed | None = None
    estimates: dict[str, dict[str, Packed]] = {}
    """By classifier: one test signal and its channel, and what the classifier took them to be."""


class Entry(BaseModel):
    """A classifier's row of results."""

    label: str
    kind: str
    remarks: list[str]
    is_limit: bool
    cells: list[list[Cell | None]]
    """By SNR, then by draw. None where it failed."""
    failure: str | None = None


class Sweep(BaseModel):
    """One combination of the varied keys, over all its SNRs."""

    values: dict[str, str]
    snrs_db: list[float | None]
    """None where the data decide the SNR: under a source level, or for real received recordings."""
    snr_band_hz: tuple[float, float] | None
    classes: list[str]
    synthetic: list[str]
    """Which of the signals, channels and noise are simulated."""
    warnings: list[str]
    seed: int
    digests: dict[str, str]
    draws: list[Draw]
    entries: list[Entry]


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    metric: Metric
    usable_accuracy: float
    config: dict[str, Any]
    versions: dict[str, str]
    sweeps: list[Sweep]
    gallery: Gallery | None

    @property
    def failures(self) -> list[str]:
        failed = (entry for sweep in self.sweeps for entry in sweep.entries if entry.failure)
        return list(dict.fromkeys(f"{entry.label} failed: {str(entry.failure).rstrip(':. ')}." for entry in failed))
