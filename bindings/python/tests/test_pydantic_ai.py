"""The capability, in a real pydantic-ai agent."""

from pydantic_ai import Agent, BinaryContent, ToolReturn
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as OfflineModel
from samples import INDEX_LINE, MEMBER, MINUTES_BODY, NEW_SKILL, OWNER, ROLL_BACK, ROLLBACK_BODY

from skillbook.pydantic_ai import SkillbookCapability

DONE = TextPart("Done.")


class Script:
    def __init__(self, *answers):
        self.answers = iter(answers)
        self.requests = []
        self.instructions = set()
        self.model = FunctionModel(self.answer)

    def answer(self, messages, info):
        self.requests.append(repr([message.parts for message in messages]))
        self.instructions.add(info.instructions)
        return ModelResponse([next(self.answers)])

    def times_sent(self, text):
        return [request.count(text) for request in self.requests]


def test_a_message_recalls_once_and_its_skill_stays_in_sight(book, turns):
    script = Script(ToolCallPart("load_skill", {"name": "minutes"}), DONE, DONE)
    capability = SkillbookCapability(book.session("chat"), OWNER)
    agent = Agent(script.model, instructions="Be brief.", capabilities=[capability])

    first = agent.run_sync(ROLL_BACK)
    assert turns() == 1
    history = agent.run_sync("the second", message_history=first.all_messages()).all_messages()
    assert turns() == 2

    assert script.times_sent(ROLLBACK_BODY) == [1, 1, 1]
    assert script.times_sent(MINUTES_BODY) == [0, 1, 1]
    [instructions] = script.instructions
    assert instructions.index("Be brief.") < instructions.index(INDEX_LINE)
    assert history[0].parts[0].content == ROLL_BACK


def test_a_skill_stays_in_sight_after_structured_output(book, turns):
    script = Script(*[ToolCallPart("final_result", {"response": 1}) for _ in range(3)])
    capability = SkillbookCapability(book.session("chat"), OWNER)
    agent = Agent(script.model, output_type=int, capabilities=[capability])
    history = []
    for message in ["hello", ROLL_BACK, "the second"]:
        history = agent.run_sync(message, message_history=history).all_messages()
    assert script.times_sent(ROLLBACK_BODY) == [0, 1, 1]
    assert turns() == 3


def test_what_a_tool_returns_as_a_users_part_is_not_recalled_for(book, turns):
    def read_ticket():
        return ToolReturn("read", content=ROLL_BACK)

    script = Script(ToolCallPart("read_ticket", {}), DONE)
    capability = SkillbookCapability(book.session("chat"), OWNER)
    Agent(script.model, tools=[read_ticket], capabilities=[capability]).run_sync("hello")
    assert script.times_sent(ROLL_BACK) == [0, 1]
    assert script.times_sent(ROLLBACK_BODY) == [0, 0]
    assert turns() == 1


def test_a_picture_stays_with_its_message(book):
    script = Script(DONE)
    agent = Agent(script.model, capabilities=[SkillbookCapability(book.session("chat"), OWNER)])
    agent.run_sync([ROLL_BACK, BinaryContent(b"png", media_type="image/png")])
    assert script.times_sent(ROLLBACK_BODY) == script.times_sent("image/png") == [1]


def test_consent_is_asked_and_a_refusal_reaches_the_model(book):
    async def refuse(question):
        return False

    script = Script(ToolCallPart("skill_create", NEW_SKILL), DONE)
    capability = SkillbookCapability(book.session("chat", consent=refuse), OWNER)
    Agent(script.model).run_sync("save that", capabilities=[capability])
    assert script.times_sent("The owner refused") == [0, 1]


def test_every_tool_takes_whatever_the_offline_model_makes_of_its_schema(book, turns):
    capability = SkillbookCapability(lambda ctx: book.session(ctx.deps.id), lambda ctx: ctx.deps)
    model = OfflineModel()
    agent = Agent(model, capabilities=[capability])
    for speaker in [OWNER, MEMBER]:
        agent.run_sync(ROLL_BACK, deps=speaker)
        offered = {tool.name for tool in model.last_model_request_parameters.function_tools}
        assert offered == {tool["name"] for tool in book.session("any").tools(speaker, "mcp")}
    assert turns() == 2
