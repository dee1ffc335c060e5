"""Check stored studies: their hashes, their results rebuilt from the raw records, and a rerun."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from truegain.experiments.fingerprint import code_hash
from truegain.experiments.records import MANIFEST, Records, RecordsError, open_records, studies_folder
from truegain.experiments.seeds import Seeds
from truegain.experiments.study import STUDY_NAMES, Study, load_study


def check_folder(
    folder: str | Path, *, study: Study[Any] | None = None, rerun: bool = True
) -> list[RecordsError]:
    """Everything found wrong with the records in a folder; an empty list if they pass.

    Rebuilding shows that the files agree with each other. The rerun also catches a raw value that was
    altered without changing any result, and tells which of two files that disagree is the altered one.
    """
    try:
        stored = open_records(folder)
        study = study or load_study(stored.study)
    except RecordsError as error:
        return [error]
    except ValueError as error:
        return [RecordsError(Path(folder, MANIFEST), str(error))]
    try:
        records = study.typed(stored)
    except (AttributeError, TypeError, ValueError) as error:
        return [RecordsError(stored.folder / "protocol.json", f"is not a protocol of {study.name} ({error})")]

    same_code = "code.json" in records.files and records["code.json"] == study.sources.describe()
    if same_code and (findings := _attempt(records, "protocol.json", _check_folder_name, study)):
        return findings
    findings = [
        *_attempt(records, MANIFEST, _check_listing),
        *_attempt(records, "code.json", _check_code),
        *_attempt(records, "seeds.json", _check_seeds),
        *_attempt(records, "", _rebuild, study),
    ]
    remark = " on a rerun" + ("" if same_code else " (the code has changed since it was written)")
    return findings + (_rerun(records, study, remark) if rerun else [])


def _attempt(records: Records[Any], file: str, check: Callable[..., None], *more: Any) -> list[RecordsError]:
    try:
        check(records, *more)
    except RecordsError as error:
        return [error]
    except Exception as error:  # An altered value can break a rebuild in any way; that is a finding too.
        return [RecordsError(records.folder / file, f"cannot be rebuilt ({type(error).__name__}: {error})")]
    return []


def _check_folder_name(records: Records[Any], study: Study[Any]) -> None:
    """A folder that keeps the name it was given shows which protocol it was run under."""
    name = records.folder.resolve().name
    if re.fullmatch(rf"{study.name}(-[0-9a-f]{{12}})?", name):
        expected = study.folder(**records["protocol.json"]).name
        records.require("protocol.json", name == expected, f"is not the protocol that {name} was run under")


def _check_listing(records: Records[Any]) -> None:
    for path in sorted(records.folder.glob("[!.]*")):
        records.require(path.name, path.name in (MANIFEST, *records.files), f"is not listed in {MANIFEST}")


def _check_code(records: Records[Any]) -> None:
    code = records["code.json"]
    records.expect("code.json", code | {"hash": code_hash(code["modules"], code["packages"])})


def _check_seeds(records: Records[Any]) -> None:
    seeds = Seeds(records.study)
    for label in records["seeds.json"]["seeds"]:
        seeds.seed(*json.loads(label))
    records.expect("seeds.json", seeds.to_dict())


def _rebuild(records: Records[Any], study: Study[Any]) -> None:
    for file, rebuilt in study.run(records.protocol, Seeds(records.study), records).items():
        records.expect(file, rebuilt)


def _rerun(records: Records[Any], study: Study[Any], remark: str) -> list[RecordsError]:
    try:
        fresh = study.execute(records.protocol)
    except (TypeError, ValueError) as error:
        return [RecordsError(records.folder / "protocol.json", f"cannot be run ({error})")]
    unwritten = sorted(records.files.keys() - fresh.keys() - {"code.json"})
    findings = [RecordsError(records.folder / file, "is not a file of this study") for file in unwritten]
    for file in sorted(fresh):
        findings += _attempt(records, file, Records.expect, file, fresh[file], remark)
    return findings


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m truegain.experiments.check_records", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="STUDY_OR_FOLDER", help="default: every stored study")
    parser.add_argument("--no-rerun", action="store_true", help="check the files against each other only")
    options = parser.parse_args(arguments)

    folders = [studies_folder() / name if name in STUDY_NAMES else Path(name) for name in options.targets]
    folders = folders or sorted(path for path in studies_folder().glob("[!.]*") if path.is_dir())
    if not folders:
        parser.error(
            f"no records in {studies_folder()}: run `make book` or `python -m truegain.experiments STUDY`"
        )
    if missing := [folder for folder in folders if not folder.is_dir()]:
        parser.error(f"no records in {missing[0]}; the studies are {', '.join(STUDY_NAMES)}")

    failed = False
    for folder in folders:
        findings = check_folder(folder, rerun=not options.no_rerun)
        print(f"{folder.name}: {'FAILED' if findings else 'passed'}", flush=True)
        for finding in findings:
            print(f"  {finding}", flush=True)
        failed = failed or bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
