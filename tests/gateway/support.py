"""Policies and streams for the gateway's tests."""

import json

from wordgate import Policy

CHAT, COMPLETIONS, RESPONSES = "/v1/chat/completions", "/v1/completions", "/v1/responses"
MESSAGES, EMBEDDINGS = "/v1/messages", "/v1/embeddings"
BEFORE, AFTER = "before_request", "after_request"
WORDS_KEY = {
    "word-filter": "blocked_words",
    "profanity-filter": "custom_bad_words",
    "keyword-filter": "words",
    "tone-validator": "allowed_tones",
}
WHOLE_WORD_GUARDS = ["profanity-filter", "keyword-filter"]
GUARDS = ["word-filter", *WHOLE_WORD_GUARDS]
DONE = b"data: [DONE]\n\n"


def entry(words, stage, name="word-filter", **keys):
    return {"name": name, "stage": stage, "config": {WORDS_KEY[name]: list(words)}, **keys}


def policy_of(*words, name="word-filter", stages=(BEFORE, AFTER), mode="block", **top):
    plugins = [entry(words, stage, name, mode=mode) for stage in stages]
    return Policy.from_dict({"plugins": plugins, **top})


def masking(*words, name="word-filter", replacement=None, **keys):
    keys |= {} if replacement is None else {"replacement": replacement}
    return Policy.from_dict({"plugins": [entry(words, [BEFORE, AFTER], name, mode="mask", **keys)]})


def random_text(rng, words):
    """Dense with `words`, their beginnings and their ends."""
    pieces = [*words, *(word[:2] for word in words), *(word[2:] for word in words)]
    pieces += [" ", " ", " ", " ", "\n", ".", "é", "so", "HECK"]
    return "a" + "".join(rng.choices(pieces, k=rng.randint(0, 12)))


def nested(text, depth=1):
    for _ in range(depth):
        text = json.dumps({"a": text})
    return text


def cut(rng, whole, longest=5):
    pieces, start = [], 0
    while start < len(whole):
        pieces.append(whole[start : (start := start + rng.randint(1, longest))])
    return pieces


def prompt(content, role="user"):
    return {"model": "m", "messages": [{"role": role, "content": content}]}


def completion(content=None, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def parts(*texts, kind="text"):
    return [{"type": kind, "text": text} for text in texts]


def event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()


def chunk(index=0, finish=None, logprobs=None, **delta):
    choice = {"index": index, "delta": delta, "finish_reason": finish, "logprobs": logprobs}
    envelope = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return event(envelope | {"choices": [choice]})


def tool_chunk(arguments, index=0, **function):
    call = {"index": index, "function": {"arguments": arguments, **function}}
    return chunk(tool_calls=[call | ({"id": "call_1", "type": "function"} if function else {})])


def response_event(name, output_index=0, **fields):
    return event({"type": f"response.{name}", "output_index": output_index, **fields})


def block_event(name, index=0, **fields):
    return event({"type": f"content_block_{name}", "index": index, **fields})


def response_of(*items):
    return {"id": "resp_1", "object": "response", "status": "completed", "output": list(items)}


def message_of(*blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    envelope = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    return envelope | {"content": list(blocks), "usage": usage}


def chat_text(pieces):
    texts = [chunk(content=piece) for piece in pieces]
    return [chunk(role="assistant"), *texts, chunk(finish="stop"), DONE]


def chat_arguments(pieces):
    texts = [tool_chunk(piece) for piece in pieces]
    return [tool_chunk("", name="f"), *texts, chunk(finish="tool_calls"), DONE]


def completion_text(pieces):
    choices = [{"text": piece} for piece in pieces] + [{"text": "", "finish_reason": "stop"}]
    return [*(event({"choices": [{"index": 0, **choice}]}) for choice in choices), DONE]


def _response_stream(empty, events, finished):
    return [
        event({"type": "response.created", "response": response_of()}),
        response_event("output_item.added", item=empty),
        *events,
        response_event("output_item.done", item=finished),
        event({"type": "response.completed", "response": response_of(finished)}),
    ]


def response_text(pieces):
    text = "".join(pieces)
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
    empty, full = parts("", text, kind="output_text")
    events = [
        response_event("content_part.added", content_index=0, part=empty),
        *(response_event("output_text.delta", content_index=0, delta=piece) for piece in pieces),
        response_event("output_text.done", content_index=0, text=text),
        response_event("content_part.done", content_index=0, part=full),
    ]
    return _response_stream(item, events, item | {"content": [full]})


def response_arguments(pieces):
    arguments = "".join(pieces)
    item = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "f", "arguments": ""}
    events = [response_event("function_call_arguments.delta", delta=piece) for piece in pieces]
    events.append(response_event("function_call_arguments.done", arguments=arguments))
    return _response_stream(item, events, item | {"arguments": arguments})


def _message_stream(block, kind, field, pieces):
    ending = {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}}
    return [
        event({"type": "message_start", "message": message_of()}),
        block_event("start", content_block=block),
        *(block_event("delta", delta={"type": kind, field: piece}) for piece in pieces),
        block_event("stop"),
        event({"type": "message_delta", **ending}),
        event({"type": "message_stop"}),
    ]


def message_text(pieces):
    return _message_stream({"type": "text", "text": ""}, "text_delta", "text", pieces)


def message_arguments(pieces):
    block = {"type": "tool_use", "id": "toolu_1", "name": "f", "input": {}}
    return _message_stream(block, "input_json_delta", "partial_json", pieces)


TEXT_STREAMS = {
    CHAT: chat_text,
    COMPLETIONS: completion_text,
    RESPONSES: response_text,
    MESSAGES: message_text,
}
ARGUMENT_STREAMS = {
    CHAT: chat_arguments,
    RESPONSES: response_arguments,
    MESSAGES: message_arguments,
}


def screen(policy, chunks, path=CHAT):
    """Return the upstream's bytes that the client got, and the rejection that followed them."""
    stream = policy.screen_events(path)
    sent = b"".join(map(stream.feed, chunks)) + stream.close()
    if stream.rejection is not None:
        assert sent.endswith(stream.rejection.as_event())
        sent = sent.removesuffix(stream.rejection.as_event())
    return sent, stream.rejection


def break_guards(monkeypatch, policy):
    """Make every guard raise, with the text in the exception's message."""

    class Broken:
        _judges_tone = _splits_tokens = False

        def feed(self, text):
            raise RuntimeError(text)

        _first_match = _survey = feed

        def stream(self):
            return self

        _survey_stream = stream

    for rule in policy.config.rules:
        monkeypatch.setitem(vars(rule), "guard", Broken())
