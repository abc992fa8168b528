import subprocess
import sys

INNER = "from jdc_cli.compiled import compiled\n@compiled\ndef inner():\n    return {}\n"
OUTER = "from inner import compiled, inner\n@compiled\ndef outer():\n    return inner()\n"
SHOW = "from outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_compiled_code_is_cached_until_a_file_that_it_calls_changes(tmp_path):
    def value_and_cache_hits():
        return subprocess.check_output([sys.executable, "-B", "-c", SHOW], cwd=tmp_path, text=True).split()

    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(1))
    assert [value_and_cache_hits(), value_and_cache_hits()] == [["1", "0"], ["1", "1"]]
    (tmp_path / "inner.py").write_text(INNER.format(22))
    assert value_and_cache_hits() == ["22", "0"]
