import sys

from savefold_daemon.cli import main

if __name__ == "__main__":
    sys.exit(main())
