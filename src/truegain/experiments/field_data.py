"""Check the stored ECG, NoiseBench and LLMBar tables against upstream. `make data` runs this module."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from truegain.experiments.field_tables.upstream import READERS, differing_tables

DEFAULT_FOLDER = Path("data")
ENVIRONMENT_VARIABLE = "TRUEGAIN_DATA_DIR"

_HOST = "https://raw.githubusercontent.com"
REPOSITORIES = {
    "ecg": f"{_HOST}/antonior92/automatic-ecg-diagnosis/403934867cea25a85b54faca025ac65b1ac18a45",
    "noisebench": f"{_HOST}/elenamer/NoiseBench/d2cd262f6c511c9240e993ac5d5d9f0946e9148f",
    "llmbar": f"{_HOST}/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992",
}


def registry() -> dict[str, str]:
    """Each file's path under the data folder, and its SHA-256."""
    lines = (files("truegain.experiments") / "field_data_registry.txt").read_text("utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def find_data() -> Path | None:
    """The folder that holds every file, or None when they have not been downloaded.

    A folder named by TRUEGAIN_DATA_DIR must be complete: a typing slip must not pass for "no data".
    """
    named = os.environ.get(ENVIRONMENT_VARIABLE)
    folder = Path(named) if named else DEFAULT_FOLDER
    missing = [name for name in registry() if not (folder / name).is_file()]
    if missing and named:
        raise ValueError(
            f"{ENVIRONMENT_VARIABLE} names {folder}, which lacks {len(missing)} of the data files, "
            f"starting with {missing[0]}. Unset it and run `make data`, or name a complete folder."
        )
    return None if missing else folder


def download(folder: Path, hashes: Mapping[str, str], repositories: Mapping[str, str]) -> None:
    """Fetch whichever files are absent or altered. A file takes its place only once its hash matches."""
    # Imported here because its progress bar warns inside notebooks, which never download.
    import pooch

    for name, sha256 in hashes.items():
        repository, path = name.split("/", 1)
        url, destination = f"{repositories[repository]}/{path}", folder / name
        try:
            pooch.retrieve(url, f"sha256:{sha256}", fname=destination.name, path=destination.parent)
        except (OSError, ValueError) as error:
            raise ValueError(f"could not get {url}: {error}\nRunning this again resumes.") from error


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m truegain.experiments.field_data",
        description="Download the ECG, NoiseBench and LLMBar labels, and check the stored tables.",
        epilog=f"Without a folder, one named by {ENVIRONMENT_VARIABLE} is checked as it stands.",
    )
    parser.add_argument("folder", nargs="?", type=Path, help="where to download; default: ./data")
    folder = parser.parse_args(arguments).folder
    try:
        if folder is None and os.environ.get(ENVIRONMENT_VARIABLE) and (named := find_data()):
            folder = named
        else:
            folder, hashes = folder or DEFAULT_FOLDER, registry()
            download(folder, hashes, REPOSITORIES)
            print(f"All {len(hashes)} files in {folder} match their pinned hashes.")
        if differing := ", ".join(differing_tables(folder)):
            raise ValueError(f"These stored tables differ from the files in {folder}: {differing}.")
    except ValueError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"The stored tables {', '.join(READERS)} match the files in {folder}. The others are not checked.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
