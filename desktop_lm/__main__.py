"""`desktop-lm`: the window or, given arguments, a command."""

import sys


def main() -> None:
    if len(sys.argv) > 1:
        from desktop_lm.cli.commands import run
    else:
        from desktop_lm.gui.application import run
    sys.exit(run())


if __name__ == "__main__":
    main()
