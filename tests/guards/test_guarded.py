"""`guarded` on plain and async functions and generators."""

import asyncio
import copy
import inspect
import json
from collections import UserList, deque
from dataclasses import dataclass

import pytest
from google.genai.types import Content, Part
from openai.types.chat import ChatCompletionMessage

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
        agent.run(b"heck")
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
        lambda wrap, text: wrap(lambda system_prompt, user_prompt: "done")("be brief", text),
        lambda wrap, text: wrap(lambda model, **options: "done")("m", prompt=text, top_p=0.5),
        lambda wrap, text: wrap(lambda number, /, *texts: "done")(7, "a", text),
    ],
)
def test_every_argument_that_is_text_is_screened(call):
    wrap = guarded(input=[FILTER])
    assert call(wrap, "good day") == "done"
    with pytest.raises(ValidationError):
        call(wrap, "oh heck")


def test_arguments_narrows_what_is_screened():
    @guarded(input=FILTER, arguments=["question", "note"])
    def run(system, question, **options):
        return "done"

    assert run("never say heck", "hello", other="heck") == "done"
    for args, kwargs in [(("", "heck"), {}), (("",), {"question": "", "note": "heck"})]:
        with pytest.raises(ValidationError):
            run(*args, **kwargs)
    with pytest.raises(TypeError, match="'question' is a bytes"):
        run("", b"heck", note="")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"input": FILTER, "arguments": ["promt"]}, "no 'promt'; it has prompt"),
        ({"input": FILTER, "arguments": "prompt"}, "a list"),
        ({"input": FILTER, "arguments": []}, "a list"),
        ({"output": FILTER, "arguments": ["prompt"]}, "there are none"),
        ({"output": ToneValidator.allow_all(), "mask": True}, "only word guards"),
        ({"input": any_of(FILTER, FILTER), "mask": True}, "only word guards"),
    ],
)
def test_mistakes_are_named_when_the_function_is_decorated(options, cause):
    with pytest.raises(ConfigError, match=cause):
        guarded(**options)(lambda prompt: prompt)


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str


def parts(*texts):
    return [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]


def tool_call(text):
    call = {
        "id": "a",
        "type": "function",
        "function": {"name": "f", "arguments": json.dumps([text])},
    }
    return [ChatCompletionMessage(role="assistant", tool_calls=[call])]


@pytest.mark.parametrize(
    "messages_with",
    [
        lambda text: [{"role": "assistant", "content": None}, {"role": "user", "content": text}],
        lambda text: ["hello", text],
        lambda text: [("assistant", text)],
        lambda text: Message("assistant", text),
        lambda text: {"messages": (Message("user", text),)},
        lambda text: parts(text[:4], text[4:]),
        tool_call,
    ],
)
def test_messages_are_screened_or_masked_in_a_copy(messages_with):
    guard = WordFilter(["блин", "sist", "text", "func"])
    clean, dirty = messages_with("ну ладно"), messages_with("ну блин")
    before = copy.deepcopy(dirty)
    run = guarded(input=guard)(lambda messages: messages)
    assert run(clean) is clean
    with pytest.raises(ValidationError):
        run(dirty)
    run = guarded(input=guard, mask=True)(lambda messages: messages)
    assert run(clean) is clean
    assert (run(dirty), dirty) == (messages_with("ну ****"), before)


def test_an_image_in_a_message_is_no_text():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAheckAA"}}
    assert guarded(input=WordFilter(["heck"]))(len)([{"role": "user", "content": [image]}]) == 1


@pytest.mark.parametrize("form", ["generator", "async_generator"])
def test_none_passes_through_and_hides_nothing(form):
    agent = Agent(form, [None, "a he", None, "n"], output=[FILTER])
    asyncio.run(agent._receive(agent.wrapped("hello")))
    assert agent.received == [None, "a ", None, "hen"]
    with pytest.raises(ValidationError):
        Agent(form, ["he", None, "ck"], output=[FILTER]).run("hello")


def test_mask_rewrites_the_prompt_and_the_reply(form):
    guards = [FILTER, WordFilter(["darn"])]
    agent = Agent(form, ["oh he", "ck da", "rn"], input=guards, output=guards, mask=True)
    assert agent.run(prompt="what the heck") == "oh **** ****"
    assert agent.prompts == ["what the ****"]


@dataclass
class Request:
    messages: list


@dataclass
class Question:
    question: str


@pytest.mark.parametrize(
    "holding",
    [
        lambda text: deque([{"role": "user", "content": text}], maxlen=5),
        lambda text: {text},
        lambda text: Request([{"role": "user", "content": text}]),
        Question,
        lambda text: UserList([text]),
        lambda text: Content(role="user", parts=[Part(text=text)]),
        lambda text: ChatCompletionMessage(role="assistant", reasoning_content=text),
        lambda text: {"question_type": text},
    ],
    ids=["deque", "set", "request", "question", "UserList", "Gemini", "extra field", "no label"],
)
def test_messages_in_other_containers_are_screened_beside_a_string(holding):
    def run(model, history):
        return history

    history = holding("oh heck")
    with pytest.raises(ValidationError):
        guarded(input=WordFilter(["heck"]))(run)("m", history)
    masked = guarded(input=WordFilter(["heck"]), mask=True)(run)("m", history)
    assert (masked, history) == (holding("oh ****"), holding("oh heck"))


@pytest.mark.parametrize(
    "arguments",
    [
        {"prompt": b"heck"},
        {"messages": reversed([{"role": "user", "content": "heck"}])},
        {"chat": [{"role": "user", "content": iter([{"type": "text", "text": "heck"}])}]},
    ],
)
def test_a_prompt_that_cannot_be_read_is_refused_beside_a_string(arguments):
    run = guarded(input=FILTER)(lambda model, **options: "done")
    assert run("m", image=b"heck", pages=iter([1])) == "done"
    with pytest.raises(TypeError, match="the input guards"):
        run("m", **arguments)


@pytest.mark.parametrize(
    "messages_with",
    [
        lambda text: [{"role": "user", "content": text}],
        lambda text: [{"role": "user", "content": [text]}],
        lambda text: [("user", text)],
        lambda text: [text],
        lambda text: {"prompt": text},
    ],
)
def test_a_message_that_is_only_a_listed_id_is_blocked(messages_with):
    secret = "123e4567-e89b-12d3-a456-426614174000"
    run = guarded(input=WordFilter([secret]))(lambda messages: "")
    with pytest.raises(ValidationError):
        run(messages_with(secret))


def test_an_escape_hides_nothing_in_json_after_whitespace():
    run = guarded(input=WordFilter(["heck"]))(lambda messages: "")
    with pytest.raises(ValidationError):
        run([{"role": "tool", "content": '\n{"a": "h\\u0065ck"}'}])
