import pytest

from truegain.publishing.pipeline.execution import Job, execute_all
from truegain.publishing.pipeline.project import BuildError, read_chapter


def job(name, *sources):
    header = "---\nkernelspec: {display_name: Python 3, language: python, name: python3}\n---\n"
    text = header + "".join(f"```{{code-cell}}\n{source}\n```\n" for source in sources)
    return Job(read_chapter(name, text), "fingerprint")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("y = 2\n1 / 0", "notebooks/bad.md:9: ZeroDivisionError"),
        ("import warnings; warnings.warn('odd')", "notebooks/bad.md:8: warnings count as errors"),
        ("import os; os._exit(1)", "notebooks/bad.md:8: the kernel died"),
        (
            "from truegain.publishing.notebook import require; require(x > 1, 'x must exceed 1')",
            "^Chapter bad cannot run with these parameters: x must exceed 1.$",
        ),
    ],
)
def test_a_bad_cell_is_named(tmp_path, source, message):
    with pytest.raises(BuildError, match=message):
        execute_all([job("bad", "x = 1", source, "x")], root=tmp_path, workers=1, on_done=pytest.fail)


def test_a_failure_stops_the_running_and_the_waiting(tmp_path, capsys):
    jobs = [job("endless", "import time; time.sleep(3600)"), job("bad", "1 / 0"), job("waiting", "1")]
    with pytest.raises(BuildError, match="notebooks/bad"):
        execute_all(jobs, root=tmp_path, workers=2, on_done=pytest.fail)
    assert capsys.readouterr().out.split() == ["endless", "started", "bad", "started"]


def test_chapters_that_share_a_runner_share_no_state(tmp_path):
    first = job("first", "import os, pandas; x = pandas.left_over = os.environ['LEFT_OVER'] = '1'")
    second = job(
        "second",
        "import os, pandas; print('x' in dir(), hasattr(pandas, 'left_over'), 'LEFT_OVER' in os.environ)",
        "import matplotlib.pyplot as plt; plt.plot([0, 1]);",
    )
    runs = {}
    execute_all([first, second], root=tmp_path, workers=1, on_done=runs.__setitem__)
    printed, drawn = runs["second"].outputs
    assert "".join(output.text for output in printed) == "False False False\n"
    assert "image/png" in drawn[0].data
    assert runs["second"].processor_seconds > 0
