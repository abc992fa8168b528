"""`jdc reproduce`."""

from typing import Annotated

import typer

from jdc_cli.cli.options import Jobs


def reproduce(
    quick: Annotated[bool, typer.Option("--quick", help="Small sizes, into results/reference-quick.")] = False,
    jobs: Jobs = None,
) -> None:
    """Make both theses' figures and tables, and test their claims."""
    from collections import Counter

    from jdc_cli.cli.terminal import progress
    from jdc_cli.reference.build import build
    from jdc_cli.reference.workshop import Workshop

    workshop = Workshop(quick, jobs, progress)
    verdicts = Counter(claim.verdict for exhibit in build(workshop) for claim in exhibit.claims)
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())
    print(f"The theses' claims: {tally}. Start at {workshop.folder / 'index.html'}.")
