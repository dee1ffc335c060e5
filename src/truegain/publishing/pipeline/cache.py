"""The stored outputs of chapters, each valid for one fingerprint of its inputs."""

import json
import shutil
from dataclasses import asdict, dataclass
from typing import Any

from truegain.core.files import write_atomically
from truegain.publishing.pipeline.fingerprints import file_digest
from truegain.publishing.pipeline.project import Project


@dataclass(frozen=True)
class Run:
    """One execution of a chapter: the outputs of each code cell, and the time taken."""

    fingerprint: str
    outputs: list[list[dict[str, Any]]]
    seconds: float
    processor_seconds: float = 0.0


class RunCache:
    """A run's file is named by its fingerprint. That covers this code, so no older format is ever read."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._runs = project.cache / "runs"
        self._side_outputs = project.cache / "side-outputs.json"

    def load(self, name: str, fingerprint: str) -> Run | None:
        path = self._runs / name / f"{fingerprint}.json"
        return Run(**json.loads(path.read_bytes())) if path.exists() else None

    def store(self, name: str, run: Run) -> None:
        (self._runs / name).mkdir(parents=True, exist_ok=True)
        write_atomically(self._runs / name / f"{run.fingerprint}.json", json.dumps(asdict(run)))

    def forget(self, name: str) -> None:
        shutil.rmtree(self._runs / name, ignore_errors=True)

    def remember_side_outputs(self) -> None:
        write_atomically(self._side_outputs, json.dumps(self._side_output_digests()))

    def forget_all_if_side_outputs_changed(self) -> str | None:
        """Name a side output that is lost or altered. Any chapter may be its writer, so all must rerun."""
        remembered = json.loads(self._side_outputs.read_bytes()) if self._side_outputs.exists() else {}
        present = self._side_output_digests()
        changed = next((path for path, digest in remembered.items() if present.get(path) != digest), None)
        if changed:
            shutil.rmtree(self._runs, ignore_errors=True)
        return changed

    def _side_output_digests(self) -> dict[str, str]:
        return {str(path): file_digest(path) for path in self._project.side_outputs() if path.is_file()}
