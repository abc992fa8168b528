import os
from pathlib import Path

import pytest

# Tests run in parallel, so numerical libraries get one thread each.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and yardsticks that lies beside the project and is not part of it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real recordings in ../shared, whose terms keep them out of the project")
    return SHARED
