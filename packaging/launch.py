"""What the packaged app runs."""

from desktop_lm.__main__ import main

main()
