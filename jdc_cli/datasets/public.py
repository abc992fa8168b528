"""Public sets of real recordings: their terms, and downloading them."""

import csv
import logging
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from jdc_cli.errors import InputError, JdcError, suggest
from jdc_cli.formats.atomic import write_atomically
from jdc_cli.formats.tables import write_csv

HOST = "https://raw.githubusercontent.com"
TIMEOUT_S = 30


class PublicSet(NamedTuple):
    content: str
    credit: str
    terms: str


class PublicFile(NamedTuple):
    label: str
    group: str
    size_bytes: int
    sha256: str
    address: str
    """Below the host, and pinned to a commit."""

    @property
    def name(self) -> str:
        return unquote(PurePosixPath(self.address).name)


SETS = {
    "room-irs": PublicSet(
        "Binaural impulse responses of an office from 37 directions, as one SOFA file.",
        "C. Hummersone, Institute of Sound Recording, University of Surrey (github.com/IoSR-Surrey/RealRoomBRIRs).",
        "MIT licence.",
    ),
    "spoken-digits": PublicSet(
        "Five takes of each digit by six talkers. The label is the digit and the group is the talker.",
        "The Free Spoken Digit Dataset and its contributors (github.com/Jakobovski/free-spoken-digit-dataset).",
        "CC BY-SA 4.0.",
    ),
    "trumpets": PublicSet(
        "Single trumpet notes from two collections. The label is the collection and the group is the pitch.",
        "iowa: Musical Instrument Samples by Lawrence Fritts, University of Iowa Electronic Music Studios "
        "(theremin.music.uiowa.edu/MIS.html). mtg: Music Technology Group, Universitat Pompeu Fabra "
        "(freesound.org/people/MTG/packs/20232). The files come from copies in other people's repositories.",
        "iowa: no formal licence, offered for use without restrictions. mtg: CC BY 3.0. Both are as other projects "
        "report them, so check the makers' pages before you publish.",
    ),
    "vcv": PublicSet(
        "Vowel-consonant-vowel words. The label is the word and the group is the talker.",
        "qvcv: the qVCV test, Stephen Neely, Boys Town (github.com/BoysTownOrg/qVCV). ollo: the Oldenburg Logatome "
        "corpus, with levels edited by Léo Varnet for the fastACI toolbox (github.com/LeoVarnet/fastACI).",
        "Non-commercial use only. qvcv: CC BY-NC-SA. ollo: CC BY-NC 4.0, as fastACI states; the corpus's own terms "
        "may add to that.",
    ),
}


def describe(name: str) -> str:
    if name not in SETS:
        raise InputError(f"There is no public set '{name}'. {suggest(name, SETS)}")
    content, credit, terms = SETS[name]
    megabytes = sum(file.size_bytes for file in files_of(name)) / 1e6
    return f"{name} ({megabytes:.1f} MB): {content}\nCredit: {credit}\nTerms: {terms}\n"


def files_of(name: str) -> list[PublicFile]:
    with files("jdc_cli.datasets").joinpath("public_files.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["set"] == name]
    return [PublicFile(row["label"], row["group"], int(row["bytes"]), row["sha256"], row["address"]) for row in rows]


def fetch(name: str, folder: Path, host: str, advance: Callable[[int], None]) -> None:
    """Download the files that are missing. The manifest comes last, so a part of a set is never taken for all of it."""
    import pooch

    if not host.startswith(("http://", "https://")):
        raise InputError(f"--mirror: '{host}' is not an address. Begin it with https://.")
    pooch.get_logger().setLevel(logging.WARNING)
    wanted = files_of(name)
    write_atomically(folder / "CREDITS.txt", describe(name).encode())
    download = pooch.HTTPDownloader(timeout=TIMEOUT_S)
    for done, file in enumerate(wanted):
        url = f"{host.rstrip('/')}/{file.address}"
        if (folder / file.name).exists() and pooch.file_hash(str(folder / file.name)) != file.sha256:
            raise InputError(f"{folder / file.name}: is not the published file. Move or delete it, and fetch again.")
        try:
            pooch.retrieve(url, file.sha256, file.name, folder, downloader=download)
        except (OSError, ValueError) as error:
            cause = "it differs from the published file (SHA-256)" if "SHA256 hash" in str(error) else error
            raise JdcError(
                f"Could not fetch {url}: {cause}. {done} of {len(wanted)} files are in place; "
                "run the same command again to resume."
            ) from error
        advance(1)
    if not (folder / "manifest.csv").exists():  # The user may have edited it.
        write_csv(folder / "manifest.csv", ["path", "label", "group"], [(f.name, f.label, f.group) for f in wanted])
