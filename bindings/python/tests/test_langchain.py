"""The middleware, in real LangChain and deepagents agents."""

import asyncio

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain.agents.structured_output import ProviderStrategy
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from samples import INDEX_LINE, MEMBER, MINUTES_BODY, NEW_SKILL, OWNER, ROLL_BACK, ROLLBACK_BODY

from skillbook.langchain import SkillbookMiddleware

THREAD = {"configurable": {"thread_id": "chat"}}


class Model(GenericFakeChatModel):
    requests: list
    tools: dict

    def bind_tools(self, tools, **options):
        strict = options.get("strict")
        functions = [convert_to_openai_tool(tool, strict=strict)["function"] for tool in tools]
        self.tools = {function["name"]: function for function in functions}
        return self

    def _generate(self, messages, *arguments, **options):
        self.requests.append(messages)
        return super()._generate(messages, *arguments, **options)

    def times_sent(self, text):
        return [sum(text in message.text for message in request) for request in self.requests]


def scripted(*answers):
    return Model(messages=iter(answers), requests=[], tools={})


def calls(name, arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}])


def say(agent, message, is_async=False, **options):
    request = {"messages": [HumanMessage(message)]}
    if is_async:
        return asyncio.run(agent.ainvoke(request, THREAD, **options))
    return agent.invoke(request, THREAD, **options)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("create", [create_agent, create_deep_agent])
def test_a_message_recalls_once_and_its_skill_stays_in_sight(book, turns, create, is_async):
    model = scripted(calls("load_skill", {"name": "minutes"}), "Which one?", "Done.")
    middleware = SkillbookMiddleware(book.session("chat"), OWNER)
    agent = create(
        model, system_prompt="Be brief.", middleware=[middleware], checkpointer=InMemorySaver()
    )

    say(agent, ROLL_BACK, is_async)
    assert turns() == 1
    history = say(agent, "the second", is_async)["messages"]
    assert turns() == 2

    assert model.times_sent(ROLLBACK_BODY) == [1, 1, 1]
    assert model.times_sent(MINUTES_BODY) == [0, 1, 1]
    [system] = {request[0].text for request in model.requests}
    assert system.index("Be brief.") < system.index(INDEX_LINE)
    assert "name" in model.tools["load_skill"]["parameters"]["properties"]
    assert history[0].content == ROLL_BACK


def test_a_picture_stays_with_its_message(book):
    model = scripted("Done.")
    picture = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    agent = create_agent(model, middleware=[SkillbookMiddleware(book.session("chat"), OWNER)])
    say(agent, [{"type": "text", "text": ROLL_BACK}, picture])
    assert model.times_sent(ROLLBACK_BODY) == [1]
    assert model.requests[0][-1].content[-1] == picture


def test_one_agent_serves_many_conversations_and_speakers(book):
    model = scripted("Done.", calls("skill_create", NEW_SKILL), "Done.")
    middleware = SkillbookMiddleware(
        lambda runtime: book.session(runtime.context["chat"]),
        lambda runtime: runtime.context["speaker"],
    )
    agent = create_agent(model, middleware=[middleware])
    say(agent, ROLL_BACK, context={"chat": "one", "speaker": OWNER})
    assert "skill_create" in model.tools
    history = say(agent, ROLL_BACK, context={"chat": "two", "speaker": MEMBER})["messages"]
    assert "skill_create" not in model.tools
    assert history[2].status == "error"
    assert model.times_sent(ROLLBACK_BODY) == [1, 1, 1]


@pytest.mark.parametrize("is_async", [False, True])
def test_consent_is_asked_and_a_refusal_reaches_the_model(book, is_async):
    model = scripted(calls("skill_create", NEW_SKILL), "Sorry.")
    session = book.session("chat", consent=lambda question: False)
    agent = create_agent(model, middleware=[SkillbookMiddleware(session, OWNER)])
    result = say(agent, "save that", is_async)["messages"][2]
    assert result.status == "error"
    assert "The owner refused" in result.text


def test_the_agents_own_tools_still_run_and_keep_their_names(book):
    def load_skill(name: str) -> str:
        """The agent's own."""
        return f"my own {name}"

    model = scripted(calls("load_skill", {"name": "minutes"}), "Done.")
    middleware = SkillbookMiddleware(book.session("chat"), OWNER)
    say(create_agent(model, [load_skill], middleware=[middleware]), "hello")
    assert model.tools["load_skill"]["description"] == "The agent's own."
    assert model.times_sent("my own minutes") == [0, 1]


def test_a_skill_comes_again_after_a_summary_which_is_no_message_of_the_users(book, turns):
    model = scripted("Done.", "Done.")
    summarizer = SummarizationMiddleware(
        scripted("They talked."), trigger=("messages", 3), keep=("messages", 1)
    )
    middleware = [summarizer, SkillbookMiddleware(book.session("chat"), OWNER)]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    say(agent, ROLL_BACK)
    say(agent, "now roll back the other broken deploy")
    assert model.times_sent("They talked.") == [0, 1]
    assert model.times_sent(ROLLBACK_BODY) == [1, 1]
    assert turns() == 2


def test_a_summary_between_the_results_of_tools_gives_no_second_turn(book, turns):
    steps = [calls("load_skill", {"name": "minutes"}), calls("list_skills", {}), "Done."]
    model = scripted("Hello.", *steps)
    summarizer = SummarizationMiddleware(
        scripted("They talked.", "They went on."), trigger=("messages", 5), keep=("messages", 3)
    )
    middleware = [summarizer, SkillbookMiddleware(book.session("chat"), OWNER)]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    say(agent, "hello")
    say(agent, ROLL_BACK)
    assert model.times_sent("They talked.")[2] == model.times_sent(ROLLBACK_BODY)[2] == 1
    assert turns() == 2


@pytest.mark.filterwarnings("ignore:.*beta")
@pytest.mark.parametrize("mode", ["isolated", "fork"])
def test_each_task_of_a_subagent_has_a_session_of_its_own(book, program, mode):
    middleware = SkillbookMiddleware(book.session("chat"), OWNER)
    task = {"subagent_type": "clerk", "description": "/minutes"}
    load = {"name": "rollback"}
    clerk = scripted(calls("load_skill", load), "Done.", "Done.")
    model = scripted(calls("task", task), calls("task", task), "Done.")
    subagent = {"name": "clerk", "description": "Writes", "model": clerk, "mode": mode}
    if mode == "isolated":
        subagent |= {"middleware": [middleware], "system_prompt": "Be brief."}
    say(create_deep_agent(model, middleware=[middleware], subagents=[subagent]), "hello")

    assert clerk.times_sent(MINUTES_BODY) == [1, 1, 1]
    assert model.times_sent(MINUTES_BODY) == [0, 0, 0]
    assert len(program("log", "--session", "chat")["turns"]) == 1


def test_an_agent_in_a_tool_is_a_subagent_and_one_in_a_graph_is_not(book, program):
    book.session("earlier").call(OWNER, "memory_add", {"fact": "Likes tea", "kind": "core"})
    middleware = SkillbookMiddleware(book.session("chat"), OWNER)
    clerk = scripted("Done.")
    worker = create_agent(clerk, middleware=[middleware])

    def delegate(task: str) -> str:
        """Hands a task on."""
        return worker.invoke({"messages": [task]})["messages"][-1].text

    model = scripted(calls("delegate", {"task": ROLL_BACK}), "Done.")
    graph = StateGraph(MessagesState)
    graph.add_node("boss", create_agent(model, [delegate], middleware=[middleware]))
    say(graph.add_edge(START, "boss").compile(), "hello")

    assert (model.times_sent("Likes tea"), clerk.times_sent("Likes tea")) == ([1, 1], [0])
    assert clerk.times_sent(ROLLBACK_BODY) == [1]
    assert len(program("log", "--session", "chat")["turns"]) == 1


def test_with_structured_output_an_optional_argument_can_be_null(book):
    arguments = {"name": "minutes", "resource": None, "arguments": None, "page": None}
    model = scripted(calls("load_skill", arguments), "{}")
    answer = ProviderStrategy({"title": "Answer", "type": "object", "properties": {}})
    middleware = SkillbookMiddleware(book.session("chat"), OWNER)
    say(create_agent(model, middleware=[middleware], response_format=answer), "hello")

    properties = model.tools["load_skill"]["parameters"]["properties"]
    assert properties["name"]["type"] == "string"
    assert {"type": "null"} in properties["page"]["anyOf"]
    assert model.times_sent(MINUTES_BODY) == [0, 1]
