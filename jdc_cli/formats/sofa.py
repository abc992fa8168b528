"""SOFA files (AES69), which are HDF5."""

from pathlib import Path

import h5py
import numpy as np

from jdc_cli.arrays import Floats
from jdc_cli.errors import InputError


def read_sofa(path: Path) -> tuple[Floats, float]:
    """Impulse responses as (measurements, receivers and emitters, samples), and their rate."""
    try:
        with h5py.File(path, "r") as file:
            if "Data.IR" not in file:
                raise InputError(f"{path}: holds no impulse responses (Data.IR). Export it with the data type FIR.")
            responses = np.asarray(file["Data.IR"], dtype=np.float32)
            rates = np.unique(np.asarray(file["Data.SamplingRate"], dtype=float))
            # FIR-E has the emitters last; the older FIRE has them before the samples.
            if responses.ndim == 4 and np.asarray(file.attrs.get("DataType", "")).astype(str) == "FIR-E":
                responses = responses.swapaxes(2, 3)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as SOFA ({error}). Export it again.") from error
    # netCDF fills what was never written with 1e37.
    if responses.ndim < 3 or not responses.size or not np.all(np.abs(responses) < 1e15):
        raise InputError(f"{path}: its responses are missing or not finite. Export it again.")
    if len(rates) != 1 or not 1 <= rates[0] < np.inf:
        raise InputError(f"{path}: does not state one sampling rate. Export it again.")
    return responses.reshape(len(responses), -1, responses.shape[-1]), float(rates[0])
