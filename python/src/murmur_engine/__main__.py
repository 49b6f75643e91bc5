"""The `murmur` command."""

import os
import sys

from . import COMMAND, NODE


def main() -> None:
    """Become Murmur's own command, so that signals and the exit code are that process's."""
    if sys.argv[1:2] == ["serve"] and sys.argv[2:3] != ["python"]:
        print(
            "The Python package leaves out a cluster's services. "
            "Run them from the npm package or the image, and set MURMUR_URL here.",
            file=sys.stderr,
        )
        sys.exit(2)

    os.environ.setdefault("MURMUR_PYTHON", sys.executable)
    os.execv(NODE, [str(NODE), str(COMMAND), *sys.argv[1:]])


if __name__ == "__main__":
    main()
