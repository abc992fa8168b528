import numpy as np
import psutil

from jdc_cli.experiment.parcel import parcel_of


def test_arrays_come_back_equal_and_a_change_stays_with_its_reader():
    arrays = [np.arange(3, dtype=np.int8), np.arange(6.0).reshape(2, 3).T, np.arange(9)[::2], np.empty(0)]
    with parcel_of(arrays) as parcel:
        parcel.open()[1][:] = -1
        for ours, theirs in zip(arrays, parcel.open(), strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)
            assert theirs.flags.aligned
    assert not parcel.path.exists()


def test_readers_share_one_copy():
    with parcel_of([np.ones(1 << 14) for _ in range(256)]) as parcel:  # 32 MiB
        before = psutil.Process().memory_full_info().uss
        opened = [parcel.open() for _ in range(8)]
        assert sum(array.sum() for each in opened for array in each) == 8 << 22
        assert psutil.Process().memory_full_info().uss - before < 64 << 20
