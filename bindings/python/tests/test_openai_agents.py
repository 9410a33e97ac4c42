"""The tools and the input filter, in a real agent of the OpenAI Agents SDK."""

import asyncio
import json

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession
from agents.testing import ScriptedModel, assistant_message, function_call
from samples import INDEX_LINE, MINUTES_BODY, NEW_SKILL, OWNER, ROLL_BACK, ROLLBACK_BODY

from skillbook.openai_agents import function_tools, input_filter

DONE = [assistant_message("Done.")]
LOAD = [function_call("load_skill", {"name": "minutes", "resource": None}, call_id="load")]


def say(model, chat, message, is_streamed=False, own_tools=(), **options):
    tools = [*function_tools(chat, OWNER), *own_tools]
    agent = Agent(name="assistant", instructions="Be brief.", model=model, tools=tools)
    config = RunConfig(call_model_input_filter=input_filter(chat, OWNER), tracing_disabled=True)

    async def run():
        if not is_streamed:
            return await Runner.run(agent, message, run_config=config, **options)
        result = Runner.run_streamed(agent, message, run_config=config, **options)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(run())


def times_sent(model, text):
    return [json.dumps(call.input).count(text) for call in model.calls]


def test_a_message_recalls_once_and_its_skill_stays_in_sight(book, turns):
    model = ScriptedModel([LOAD, DONE, DONE])
    history = say(model, book.session("chat"), ROLL_BACK).to_input_list()
    assert turns() == 1
    say(model, book.session("chat"), [*history, {"role": "user", "content": "the second"}])
    assert turns() == 2

    assert times_sent(model, ROLLBACK_BODY) == [1, 1, 1]
    assert times_sent(model, MINUTES_BODY) == [0, 1, 1]
    [instructions] = {call.system_instructions for call in model.calls}
    assert instructions.index("Be brief.") < instructions.index(INDEX_LINE)
    assert ROLLBACK_BODY not in json.dumps(history)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_the_sdks_own_session_keeps_only_what_was_said(book, turns, is_streamed):
    model = ScriptedModel([LOAD, DONE, DONE])
    history = SQLiteSession("chat")
    for message in [ROLL_BACK, "the second"]:
        say(model, book.session("chat"), message, is_streamed, session=history)
    assert times_sent(model, ROLLBACK_BODY) == [1, 1, 1]
    assert turns() == 2
    kept = json.dumps(asyncio.run(history.get_items()))
    assert ROLL_BACK in kept
    assert ROLLBACK_BODY not in kept


def test_where_the_server_keeps_the_history_a_skill_is_sent_once(book, turns):
    model = ScriptedModel([LOAD, DONE])
    say(model, book.session("chat"), ROLL_BACK, conversation_id="kept")
    assert times_sent(model, ROLLBACK_BODY) == times_sent(model, f'"{ROLL_BACK}"') == [1, 0]
    assert turns() == 1


@pytest.mark.parametrize("has_own_filter", [False, True])
def test_an_agent_that_is_a_tool_has_skills_only_by_its_own_filter(book, turns, has_own_filter):
    chat = book.session("chat")
    own = RunConfig(call_model_input_filter=input_filter(chat.subagent("clerk"), OWNER))
    own.tracing_disabled = True
    clerk = Agent(name="clerk", model=ScriptedModel([DONE]))
    tool = clerk.as_tool("ask", "Asks the clerk", run_config=own if has_own_filter else None)
    task = function_call("ask", {"input": "write the minutes of the meeting"}, call_id="task")
    model = ScriptedModel([[task], DONE])
    say(model, chat, ROLL_BACK, own_tools=[tool])

    assert times_sent(model, ROLLBACK_BODY) == [1, 1]
    assert times_sent(clerk.model, MINUTES_BODY) == [int(has_own_filter)]
    assert turns() == 1 + has_own_filter


def test_a_picture_stays_with_its_message(book):
    model = ScriptedModel([DONE])
    picture = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    content = [{"type": "input_text", "text": ROLL_BACK}, picture]
    say(model, book.session("chat"), [{"role": "user", "content": content}])
    assert times_sent(model, ROLLBACK_BODY) == times_sent(model, "image/png") == [1]


def test_consent_is_asked_and_a_refusal_reaches_the_model(book):
    model = ScriptedModel([[function_call("skill_create", NEW_SKILL, call_id="new")], DONE])
    say(model, book.session("chat", consent=lambda question: False), "save that")
    assert times_sent(model, "The owner refused") == [0, 1]
