"""Each command as a plain function, for the command line and for notebooks alike.

It returns a `Result` if it gives a verdict, and otherwise `Done`. Either has the command's `summary()`, and
its JSON fields in `to_dict()`.
"""

import os

FilePath = str | os.PathLike[str]
