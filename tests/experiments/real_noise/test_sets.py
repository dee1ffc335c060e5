import json

import numpy as np
import pytest
from support.field_sets import made_up_set

from truegain.experiments.field_data import main, registry
from truegain.experiments.field_tables import read_table
from truegain.experiments.field_tables.upstream import READERS
from truegain.experiments.real_noise.sets import load_judge_sets, load_sets

ECG = "1dAVb,RBBB,LBBB,SB,AF,ST\n0,0,1,0,0,0\n0,0,0,0,0,1\n"
ECG_WITH_INDEX = ",1dAVb,RBBB,LBBB,SB,AF,ST\n0,0,0,1,0,0,0\n1,0,0,0,0,0,0\n"
TAGS = "[TOK]\tO\n\n[TOK]\tB-PER\n[TOK]\tI-PER\n\n[TOK]\tO\n\n[TOK]\tB-MISC\n\n[TOK]\tO\n\n"


def verdicts(winners, labels=(1, 2), **other_fields):
    orders = [
        {"swap = False": {"winner": w, **other_fields}, "swap = True": {"winner": "1"}} for w in winners
    ]
    return json.dumps(
        [{"label": label, "results": [o], **other_fields} for label, o in zip(labels, orders, strict=True)]
    )


@pytest.fixture
def folder(tmp_path):
    """Tiny files at exactly the registered paths."""
    special = {"dnn.csv": ECG_WITH_INDEX, "index.txt": "docstart\n7\ndocstart\n8\n9\n"}
    usual = {"ecg": ECG, "noisebench": TAGS, "llmbar": verdicts(["1", "1"])}
    for name in registry():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(special.get(path.name, usual[name.split("/")[0]]))
    return tmp_path


def read_upstream(folder):
    return [reader(folder / name) for name, reader in READERS.items()]


def test_rows_classes_and_clusters(folder):
    ecg, noisebench, llmbar = read_upstream(folder)
    assert (np.flatnonzero(ecg["gold"]).tolist(), ecg["exam"].tolist()) == ([2, 11], [0] * 6 + [1] * 6)
    assert np.flatnonzero(ecg["Network"]).tolist() == [2]
    assert noisebench[["document", "gold", "tokens"]].to_numpy().tolist() == [[0, 1, 2], [1, 0, 1], [1, 4, 1]]
    assert (llmbar["gold"].tolist(), llmbar["GPT-4"].tolist()) == ([0, 1] * 5, [0] * 10)


def test_every_source_but_two_of_the_ecg_set_may_be_the_report():
    assert [len(list(data.triples())) for data in load_sets()] == [36, 60, 120]


def test_untrimmed_verdicts_load_and_a_missing_one_is_a_gap(folder):
    path = folder / "llmbar/Dataset/LLMBar/Natural/evaluators/PaLM2/Vanilla/result.json"
    path.write_text(verdicts([None, "2"], input="Écrivez.", completion=["Output (b)", "stop"]))
    np.testing.assert_array_equal(read_upstream(folder)[2]["PaLM2"][:2], [np.nan, 1])


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("medical_students.csv", ECG + "0,0,0,0,0,0\n", "Students has 18 rows"),
        ("noise_weak.traindev", TAGS + "[TOK]\tO\n", "Weak do not line up"),
        ("noise_weak.traindev", TAGS.replace("MISC", "DATE"), "unknown tag 'B-DATE'"),
        ("index.txt", "docstart\n", "index.txt lists 1"),
        ("Falcon/Vanilla/result.json", verdicts(["1", "1"], (2, 1)), "Falcon do not line up"),
    ],
)
def test_files_that_do_not_fit_are_refused(folder, pattern, content, message):
    next(folder.rglob(pattern)).write_text(content)
    with pytest.raises(ValueError, match=message):
        read_upstream(folder)


def test_the_check_against_upstream_names_the_tables_that_differ(folder, monkeypatch, capsys):
    monkeypatch.setenv("TRUEGAIN_DATA_DIR", str(folder))
    assert main([]) == 1
    assert "ecg, noisebench, llmbar" in capsys.readouterr().err


def test_judges_become_sources_of_class_labels():
    answers, votes = load_judge_sets()
    assert (len(answers.truth), answers.left_out, answers.n_clusters) == (2981, 9, 299)
    table = read_table("nq301").dropna()
    assert answers.accuracy("BEM") == np.mean((table["judge_bem"] > 0.5) == table["human"])
    table = read_table("arena")
    assert votes.accuracy("GPT-4") == np.mean(table["judge_gpt4"] == table["human"])


def test_one_row_per_cluster_is_uniform_within_each():
    data = made_up_set(clusters=3000)
    rows = data.one_row_per_cluster(np.random.default_rng(0))
    assert data.clusters[rows].tolist() == list(range(3000))
    assert np.bincount(rows % 3) == pytest.approx(1000, abs=90)
