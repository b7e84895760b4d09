import sys

from inkmote.cli import main

if __name__ == "__main__":
    sys.exit(main())
