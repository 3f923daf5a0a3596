"""`desktop-lm`: the window or, given arguments, a command."""

import sys


def main() -> None:
    if len(sys.argv) > 1:
        from desktop_lm.cli import commands

        sys.exit(commands.run())
    from desktop_lm.gui import application

    sys.exit(application.run())


if __name__ == "__main__":
    main()
