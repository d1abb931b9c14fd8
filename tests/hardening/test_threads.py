"""One guard, and one policy, shared by eight threads."""

import json
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import wordgate

THREADS = 8
WORDS = ["heck", "café", "секрет", "秘密"]
# The long texts are scanned without the GIL.
TEXTS = [
    f"{filler * repeats} {middle} {filler * repeats}"
    for filler in ("plain words ", "обычные слова ", "words 😀 ")
    for repeats in (1, 3000)
    for middle in ("nothing", "hey!", *WORDS)
]
GUARDS = {
    "word": lambda: wordgate.WordFilter(WORDS),
    "profanity": lambda: wordgate.ProfanityFilter(WORDS),
    "keyword": lambda: wordgate.KeywordFilter(WORDS),
    "tone": lambda: wordgate.ToneValidator([wordgate.Tone.NEUTRAL]),
}


def assert_threads_agree(make, use, inputs):
    """The threads share an object that nothing has used yet, each starting at another input."""
    alone = make()
    expected = [use(alone, item) for item in inputs]
    assert len(set(map(repr, expected))) > 1
    shared, start = make(), threading.Barrier(THREADS)

    def wrong_answers(thread):
        start.wait()
        order = [(thread * 5 + turn) % len(inputs) for turn in range(len(inputs))]
        return [index for index in order if use(shared, inputs[index]) != expected[index]]

    with ThreadPoolExecutor(THREADS) as pool:
        assert list(pool.map(wrong_answers, range(THREADS))) == [[]] * THREADS


def every_call(guard, text):
    stream = guard.stream()
    try:
        streamed = stream.feed(text[:9]) + stream.feed(text[9:]) + stream.close() == text
    except wordgate.ValidationError:
        streamed = None
    details = guard.find(text) if isinstance(guard, wordgate.WordGuard) else guard.detect(text)
    return guard.blocks(text), list(guard.blocks_many([text, "heck"], threads=2)), streamed, details


@pytest.mark.parametrize("name", GUARDS)
def test_threads_share_a_guard(name, backend):
    assert_threads_agree(GUARDS[name], every_call, TEXTS)


def test_threads_share_a_policy():
    plugins = [
        {"name": "word-filter", "stage": stage, "config": {"blocked_words": WORDS}}
        for stage in ("before_request", "after_request")
    ]

    def both_ways(policy, text):
        message, path = {"role": "user", "content": text}, "/v1/chat/completions"
        request = policy.check_request(json.dumps({"messages": [message]}).encode(), path=path)
        response = policy.check_response({"choices": [{"message": message}]}, path=path)
        return request and request.status, response and response.status

    assert_threads_agree(lambda: wordgate.Policy.from_dict({"plugins": plugins}), both_ways, TEXTS)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_the_gil_stays_off():
    program = """
import importlib, pkgutil, sys, wordgate, wordgate._core, wordgate.gateway._native
for package in (wordgate._core, wordgate.gateway._native):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
wordgate.WordFilter(["heck"]).blocks_many(["heck"])
wordgate.Policy.from_dict({"plugins": []}).check_request(b"{}", path="/v1/responses")
print(sys._is_gil_enabled())
"""
    # -E, so that PYTHON_GIL cannot decide the answer.
    assert subprocess.check_output([sys.executable, "-E", "-c", program], text=True) == "False\n"
