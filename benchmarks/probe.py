"""Measurements that need a fresh process, run as a script. Prints one JSON object. Linux only."""

import json
import resource
import subprocess
import sys
import time


def megabytes(field):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) * 1024 / 1e6


def build(builder, path):
    import ahocorasick

    import wordgate

    def pyahocorasick(words):
        automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for word in words:
            automaton.add_word(word.lower())
        automaton.make_automaton()
        return automaton

    if builder == "builtin":  # `path` is a language
        make, words = wordgate.KeywordFilter.builtin, path
    else:
        make = pyahocorasick if builder == "pyahocorasick" else getattr(wordgate, builder)
        with open(path, encoding="utf-8") as file:
            words = [line.rstrip("\n") for line in file]
    before, start = megabytes("VmRSS"), time.perf_counter()
    built = make(words)
    milliseconds = (time.perf_counter() - start) * 1e3
    held, peak = megabytes("VmRSS") - before, megabytes("VmHWM") - before
    found = words[-1] in built if builder == "pyahocorasick" else built.blocks(built.entries[-1])
    return {"ms": milliseconds, "held": held, "peak": peak, "found": found}


def command(*arguments):
    # A child's peak memory starts at its parent's, so the parent has to be this small process.
    start = time.perf_counter()
    done = subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=False)
    milliseconds = (time.perf_counter() - start) * 1e3
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    return {"ms": milliseconds, "peak": peak, "status": done.returncode, "output": done.stdout}


if __name__ == "__main__":
    print(json.dumps({"build": build, "command": command}[sys.argv[1]](*sys.argv[2:])))
