"""Build the course's site: `python lectures/build.py`. The work is done in `builder/`."""

import sys

from builder.command import main

if __name__ == "__main__":
    sys.exit(main())
