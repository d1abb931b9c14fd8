"""Screens a Parquet data set on a Dask cluster, and writes it again with a `blocked` column.

pip install "dask[dataframe,distributed]"
python examples/screen_parquet.py words.txt chats/ screened/ --column text
"""

import argparse

import dask.dataframe as dd
from distributed import Client, WorkerPlugin, get_worker

from wordgate import WordFilter, read_words


class GuardPlugin(WorkerPlugin):
    """Builds the guard once on each worker, also on one that joins later."""

    name = "wordgate"

    def __init__(self, words):
        self.words = words

    def setup(self, worker):
        self.guard = WordFilter(self.words)


def screen_partition(frame, column):
    guard = get_worker().plugins[GuardPlugin.name].guard
    return frame.assign(blocked=guard.blocks_many(frame[column]))


def screen(client, words, source, target, column):
    client.register_plugin(GuardPlugin(words))
    frame = dd.read_parquet(source)
    meta = [*frame.dtypes.items(), ("blocked", bool)]
    frame.map_partitions(screen_partition, column, meta=meta).to_parquet(target)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", help="a word list, one entry a line")
    parser.add_argument("source", help="the Parquet data set to read")
    parser.add_argument("target", help="the folder to write")
    parser.add_argument("--column", default="text")
    parser.add_argument("--scheduler", help="the address of a cluster; default: a local one")
    options = parser.parse_args()

    local = {} if options.scheduler else {"dashboard_address": None, "host": "127.0.0.1"}
    with Client(options.scheduler, **local) as client:
        screen(client, read_words(options.words), options.source, options.target, options.column)
        blocked = dd.read_parquet(options.target, columns=["blocked"])["blocked"]
        print(f"{blocked.sum().compute():,} of {len(blocked):,} rows blocked")


if __name__ == "__main__":
    main()
