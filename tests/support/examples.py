"""Following a page's steps as a reader does. It needs only the standard library, to run on a plain install.

A step is a kind and a text: Python, a shell command, or the path of a downloaded file.
"""

import code
import contextlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
import traceback

WAYS = ("pasted", "script")


def follow(steps, way):
    """What each step prints, errors included, in a new folder and one new Python session."""
    session = code.InteractiveConsole({"__name__": "__main__"})
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return [_printed_by(kind, text, way, session) for kind, text in steps]


def _printed_by(kind, text, way, session):
    if kind == "file":
        shutil.copy(text, ".")
        return ""
    if kind == "shell":
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        result = subprocess.run(["bash", "-e", "-c", text], stdin=subprocess.DEVNULL, **options)
        return f"{result.stdout}\n[exit status {result.returncode}]"
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        if way == "pasted":
            for line in [*text.split("\n"), ""]:
                session.push(line)
        else:
            try:
                exec(compile(text, "example.py", "exec"), session.locals)
            except Exception:
                traceback.print_exc()
    return printed.getvalue()


if __name__ == "__main__":
    print(json.dumps([follow(steps, sys.argv[1]) for steps in json.load(sys.stdin)]))
