import contextlib

import psutil
import pytest

from truegain.publishing.pipeline.chapter import BuildError, read_chapter
from truegain.publishing.pipeline.execution import execute_all


def chapter(name, *sources):
    header = "---\nkernelspec: {display_name: Python 3, language: python, name: python3}\n---\n"
    text = header + "".join(f"```{{code-cell}}\n{source}\n```\n" for source in sources)
    return read_chapter(name, text)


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
        next(execute_all([chapter("bad", "x = 1", source, "x")], tmp_path, workers=1))


def test_a_failure_stops_the_running_and_the_waiting(tmp_path):
    endless = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(3600)"
    bad = "import os, time\nwhile not os.path.exists('pid'): time.sleep(0.1)\n1 / 0"
    chapters = [
        chapter("endless", endless),
        chapter("bad", bad),
        chapter("waiting", "import time; time.sleep(3600)"),
    ]
    with pytest.raises(BuildError, match="notebooks/bad"):
        next(execute_all(chapters, tmp_path, workers=2))
    with contextlib.suppress(psutil.NoSuchProcess):
        kernel = psutil.Process(int((tmp_path / "pid").read_text()))
        psutil.wait_procs([kernel], timeout=5)
        assert kernel.status() == psutil.STATUS_ZOMBIE


def test_chapters_that_share_a_runner_share_no_state(tmp_path):
    first = chapter("first", "import os, pandas; x = pandas.left_over = os.environ['LEFT_OVER'] = '1'")
    second = chapter(
        "second",
        "import os, pandas; print('x' in dir(), hasattr(pandas, 'left_over'), 'LEFT_OVER' in os.environ)",
        "import matplotlib.pyplot as plt; plt.plot([0, 1]);",
    )
    runs = dict(execute_all([first, second], tmp_path, workers=1))
    printed, drawn = runs["second"].outputs
    assert "".join(output.text for output in printed) == "False False False\n"
    assert "image/png" in drawn[0].data
    assert runs["second"].processor_seconds > 0
