"""`guarded` on plain and async functions and generators."""

import asyncio
import inspect

import pytest

from wordgate import (
    ConfigError,
    ProfanityFilter,
    ToneValidator,
    ValidationError,
    WordFilter,
    all_of,
    any_of,
    guarded,
)

FILTER = ProfanityFilter(["heck"])


class Agent:
    """An agent run in four forms. It notes its prompts, and what its caller received."""

    def __init__(self, form, chunks, **guards):
        self.prompts, self.received, self.finished = [], [], False

        def generator(prompt, suffix=""):
            """The agent."""
            self.prompts.append(prompt)
            try:
                yield from [*chunks, suffix]
            finally:
                self.finished = True

        def plain(prompt, suffix=""):
            """The agent."""
            return "".join(generator(prompt, suffix))

        async def coroutine(prompt, suffix=""):
            """The agent."""
            return plain(prompt, suffix)

        async def async_generator(prompt, suffix=""):
            """The agent."""
            try:
                for chunk in generator(prompt, suffix):
                    yield chunk
            finally:
                self.finished = True

        forms = {each.__name__: each for each in (plain, coroutine, generator, async_generator)}
        self.function = forms[form]
        self.wrapped = guarded(**guards)(self.function)

    def run(self, *args, **kwargs):
        asyncio.run(self._receive(self.wrapped(*args, **kwargs)))
        return "".join(self.received)

    async def _receive(self, reply):
        if inspect.isasyncgen(reply):
            async for chunk in reply:
                self.received.append(chunk)
        else:
            self.received.extend(await reply if inspect.isawaitable(reply) else reply)


@pytest.fixture(params=["plain", "coroutine", "generator", "async_generator"])
def form(request):
    return request.param


def test_a_clean_run_is_unchanged(form):
    agent = Agent(form, ["a he", "ckler ", "he"], input=[FILTER], output=[FILTER])
    assert agent.run("hello", suffix="c") == "a heckler hec"
    assert agent.prompts == ["hello"]


def test_a_blocked_prompt_never_reaches_the_function(form):
    agent = Agent(form, ["fine"], input=[WordFilter(["darn"]), FILTER])
    with pytest.raises(ValidationError):
        agent.run("oh heck")
    with pytest.raises(ValidationError):
        agent.run(suffix="", prompt="oh heck")
    assert agent.prompts == []


@pytest.mark.parametrize("chunks", [["oh he", "ck no", " more"], ["oh he", "ck"]])
def test_no_letter_of_a_blocked_word_reaches_the_caller(form, chunks):
    agent = Agent(form, chunks, output=[FILTER])
    with pytest.raises(ValidationError):
        agent.run("hello")
    assert "oh ".startswith("".join(agent.received))
    assert agent.finished


def test_each_side_screens_only_its_own_text(form):
    assert Agent(form, ["heck"], input=[FILTER]).run("hello") == "heck"
    assert Agent(form, ["hello"], output=[FILTER]).run("heck") == "hello"


def test_a_tone_is_judged_on_the_whole_reply(form):
    tone = [ToneValidator.professional_only()]
    assert Agent(form, ["Sit, ple", "ase."], output=tone).run("hello") == "Sit, please."
    agent = Agent(form, ["Please sit", "!"], output=tone)
    with pytest.raises(ValidationError, match="Excited"):
        agent.run("hello")
    assert agent.received == []


def test_the_wrapper_looks_like_the_function(form):
    agent = Agent(form, [], input=[FILTER], output=[FILTER])
    assert (agent.wrapped.__name__, agent.wrapped.__doc__) == (form, "The agent.")
    for ask in (inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.signature):
        assert ask(agent.wrapped) == ask(agent.function)


def test_a_prompt_that_is_not_text_is_refused(form):
    agent = Agent(form, ["fine"], input=[FILTER])
    with pytest.raises(TypeError):
        agent.run(["heck"])
    assert agent.prompts == []


def test_a_method_is_guarded_on_its_prompt():
    class Bot:
        @guarded(input=[FILTER])
        def reply(self, prompt):
            return prompt.upper()

    assert Bot().reply("hello") == "HELLO"
    with pytest.raises(ValidationError):
        Bot().reply("heck")


def test_a_plain_function_that_returns_chunks_does_not_leak():
    wrapped = guarded(output=[FILTER])(lambda prompt: iter(["he", "ck"]))
    with pytest.raises((ValidationError, TypeError)):
        next(wrapped("hello"))


@pytest.mark.parametrize(
    "wrap", [lambda tone: tone, all_of, lambda tone: all_of(FILTER, any_of(FILTER, tone))]
)
def test_a_tone_validator_is_for_output_only(wrap):
    with pytest.raises(ConfigError, match="ToneValidator"):
        guarded(input=[wrap(ToneValidator.allow_all())])


@pytest.mark.parametrize(
    "call",
    [
        lambda wrap, text: wrap(lambda user, prompt: "done")("ann", text),
        lambda wrap, text: wrap(lambda user, prompt: "done")(prompt=text, user="ann"),
        lambda wrap, text: wrap(lambda *users, prompt: "done")("ann", "bob", prompt=text),
        lambda wrap, text: wrap(lambda question, prompt="be brief": "done")(text),
        lambda wrap, text: wrap(lambda question, prompt=None: "done")(text),
    ],
)
def test_the_first_argument_and_one_named_prompt_are_both_screened(call):
    wrap = guarded(input=[FILTER])
    assert call(wrap, "good day") == "done"
    with pytest.raises(ValidationError):
        call(wrap, "oh heck")
