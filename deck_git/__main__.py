"""The process around `cli.main`."""

import gc


def run() -> int:
    # A run is short, and nearly all that it allocates lives to its end. Collecting as often as Python would, and once
    # more on the way out, is a tenth of a hook's time.
    gc.set_threshold(500_000)
    from deck_git.cli.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(run())
