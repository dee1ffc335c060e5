"""Turn the upstream ECG, NoiseBench and LLMBar files into the tables that the package stores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from truegain.experiments.field_tables import read_table

ECG_FINDINGS = ["1dAVb", "RBBB", "LBBB", "SB", "AF", "ST"]
ECG_FILES = {
    "gold": "gold_standard",
    "Cardiology": "cardiology_residents",
    "Emergency": "emergency_residents",
    "Students": "medical_students",
    "Network": "dnn",
}
ENTITY_TYPES = ("O", "PER", "ORG", "LOC", "MISC")
NOISEBENCH_SOURCES = ("Expert", "Crowd", "Distant", "Weak", "LLM")
LLMBAR_JUDGES = ("GPT-4", "ChatGPT", "ChatGPT-0301", "PaLM2", "LLaMA2", "Falcon")
LLMBAR_SUBSETS = ("Natural", *(f"Adversarial/{part}" for part in ("Neighbor", "GPTInst", "GPTOut", "Manual")))


def ecg_table(folder: Path) -> pd.DataFrame:
    """A row per exam and finding."""
    labels = {
        name: pd.read_csv(folder / "data" / "annotations" / f"{stem}.csv")[ECG_FINDINGS].to_numpy().ravel()
        for name, stem in ECG_FILES.items()
    }
    rows = len(labels["gold"])
    for name, column in labels.items():
        if len(column) != rows:
            raise ValueError(f"ECG: {name} has {len(column)} rows, not {rows}")
    return pd.DataFrame({"exam": np.arange(rows) // len(ECG_FINDINGS), **labels})


def noisebench_table(folder: Path) -> pd.DataFrame:
    """How many tokens of each document have each combination of entity types. Separators are not tokens."""
    annotations = folder / "data" / "annotations"
    is_separator = np.array((annotations / "index.txt").read_text("utf-8").split()) == "docstart"
    sentences = _read_sentences(annotations / "clean.traindev")
    if len(sentences) != len(is_separator):
        raise ValueError(f"NoiseBench: index.txt lists {len(is_separator)} sentences, not {len(sentences)}")
    lengths = [len(sentence) for sentence in sentences]
    labels = {"document": np.repeat(np.cumsum(is_separator), lengths), "gold": np.concatenate(sentences)}
    for source in NOISEBENCH_SOURCES:
        noisy = _read_sentences(annotations / f"noise_{source.lower()}.traindev")
        if [len(sentence) for sentence in noisy] != lengths:
            raise ValueError(f"NoiseBench: the sentences of {source} do not line up with the clean ones")
        labels[source] = np.concatenate(noisy)
    tokens = pd.DataFrame(labels)[np.repeat(~is_separator, lengths)]
    tokens = tokens.assign(document=pd.factorize(tokens["document"])[0])
    return tokens.groupby(list(tokens)).size().reset_index(name="tokens")


def _read_sentences(path: Path) -> list[list[int]]:
    code = {prefix + kind: k for k, kind in enumerate(ENTITY_TYPES) for prefix in ("", "B-", "I-")}
    blocks = path.read_text("utf-8").strip().split("\n\n")
    try:
        return [[code[line.rpartition("\t")[2]] for line in block.splitlines()] for block in blocks]
    except KeyError as tag:
        raise ValueError(f"NoiseBench: {path.name} has the unknown tag {tag}") from None


def llmbar_table(folder: Path) -> pd.DataFrame:
    """A row per pair of answers, judged in their original order: 0 for the first, 1 for the second."""
    gold: dict[str, list[int]] = {}
    verdicts: dict[str, list[str | None]] = {}
    for judge in LLMBAR_JUDGES:
        paths = (f"Dataset/LLMBar/{part}/evaluators/{judge}/Vanilla/result.json" for part in LLMBAR_SUBSETS)
        items = [item for path in paths for item in json.loads((folder / path).read_bytes())]
        gold[judge] = [item["label"] for item in items]
        verdicts[judge] = [item["results"][0]["swap = False"]["winner"] for item in items]
        if gold[judge] != gold[LLMBAR_JUDGES[0]]:
            raise ValueError(f"LLMBar: the items of {judge} do not line up with those of {LLMBAR_JUDGES[0]}")

    return pd.DataFrame({"gold": gold[LLMBAR_JUDGES[0]], **verdicts}).apply(pd.to_numeric) - 1


READERS = {"ecg": ecg_table, "noisebench": noisebench_table, "llmbar": llmbar_table}


def differing_tables(folder: Path) -> list[str]:
    """The stored tables that are not what the upstream files in `folder` give."""
    return [name for name, reader in READERS.items() if not reader(folder / name).equals(read_table(name))]
