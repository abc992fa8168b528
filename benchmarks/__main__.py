"""Every benchmark in turn, as Markdown: python -m benchmarks SHARED. Run it with nothing else running."""

import subprocess
import sys

WITH_PEERS = ("protocol", "scan")
ON_THEIR_OWN = ("commands", "signals", "pursuit", "growth", "sources", "ceiling_error")

for name in (*WITH_PEERS, *ON_THEIR_OWN):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:] * (name in WITH_PEERS)], check=True)
