"""The entry point of `wordgate` and `python -m wordgate`."""

import signal
import sys


def main() -> None:
    # SIGHUP would end a proxy that is still importing. It has no config to reload yet.
    if sys.argv[1:2] == ["serve"] and hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    from wordgate import cli

    cli.main(prog_name="wordgate")


if __name__ == "__main__":
    main()
