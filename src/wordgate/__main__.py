"""`python -m wordgate`."""

from wordgate.cli import main

main(prog_name="wordgate")
