"""The session, and that it agrees with the program."""

import asyncio
import dataclasses
import inspect
import pickle

import pytest
from samples import MEMBER, MINUTES_BODY, OWNER, ROLL_BACK, ROLLBACK_BODY

from skillbook import ArgumentError, Session, Skillbook, SkillbookError, Speaker


@pytest.mark.parametrize("state", [":memory:", "state"])
def test_a_skill_comes_once_until_the_history_is_compacted(skills, state):
    session = Skillbook(folders=[str(skills)], state=state).session("chat")
    assert "minutes" in session.prompt().text
    turn = session.turn(OWNER, ROLL_BACK)
    assert turn.skills == ["rollback"]
    assert ROLLBACK_BODY in turn.context
    assert session.turn(OWNER, ROLL_BACK).context == ""
    session.compacted()
    assert session.turn(OWNER, ROLL_BACK).context == turn.context


def test_state_in_memory_writes_no_file(skills, home):
    Skillbook([skills], state=":memory:").session("chat").turn(OWNER, ROLL_BACK)
    assert list(home.iterdir()) == [skills]


def test_results_have_the_keys_and_values_of_the_programs(book, program):
    session = book.session("chat")
    turn = dataclasses.asdict(session.turn(OWNER, ROLL_BACK))
    assert turn == {**program("turn", "--session", "other", ROLL_BACK), "problems": []}
    assert dataclasses.asdict(session.prompt()) == program("prompt", "--session", "chat")
    for format in ["openai", "anthropic", "gemini", "mcp"]:
        assert session.tools(OWNER, format) == program("tools", "--format", format)
    assert session.tools(OWNER) == program("tools")


@pytest.mark.parametrize("arguments", [{"name": "minutes"}, '{"name": "minutes"}'])
def test_a_call_takes_a_mapping_or_json_text(book, arguments):
    reply = book.session("chat").call(OWNER, "load_skill", arguments)
    assert reply.ok
    assert MINUTES_BODY in reply.content


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("load_skill", {"name": "minuets-x"}, "No skill"),
        ("load_skill", '{"name": ', "JSON object"),
        ("load_skill", None, "missing field"),
        ("load", {}, "The tools are"),
    ],
)
def test_the_models_mistakes_are_replies(book, name, arguments, advice):
    reply = book.session("chat").call(OWNER, name, arguments)
    assert not reply.ok
    assert advice in reply.content


def test_a_member_is_offered_no_writing_tools_and_cannot_teach(book):
    names = {tool["name"] for tool in book.session("chat").tools(MEMBER, "anthropic")}
    assert "load_skill" in names
    assert "skill_create" not in names
    with pytest.raises(SkillbookError, match="owner or admin"):
        book.teach(MEMBER, [{"text": "oops", "skills": ["rollback"]}])


def test_memory_is_the_speakers_own_and_can_be_withheld(book):
    book.session("one").call(OWNER, "memory_add", {"fact": "Prefers tabs", "kind": "core"})
    assert "Prefers tabs" in book.session("two").turn(OWNER, "hello").memory
    assert "Prefers tabs" not in book.session("two").turn(MEMBER, "hello").memory
    shared = book.session("two", withhold_memory=True)
    assert shared.turn(OWNER, "hello").memory == ""
    assert shared.prepare(OWNER, ["hello"]).additions == [""]


def test_a_subagent_has_its_own_record_and_not_the_persons_rights(book, skills):
    (skills / "wipe").mkdir()
    wipe = "---\ndescription: Wipes\ndisable-model-invocation: true\n---\nDrop all tables."
    (skills / "wipe" / "SKILL.md").write_text(wipe)
    session = book.session("chat")
    for each in [session, session.subagent("one"), session.subagent("two")]:
        assert each.turn(OWNER, ROLL_BACK).skills == ["rollback"]
    task = session.subagent("one").turn(OWNER, "/wipe")
    assert (task.skills, task.memory) == ([], "")
    assert session.turn(OWNER, "/wipe").skills == ["wipe"]


def test_a_thumb_is_recorded_with_the_answer(book, program):
    session = book.session("chat")
    session.turn(OWNER, ROLL_BACK)
    session.answered("I rebuilt it.")
    rated = session.rate(OWNER, "down", "we never rebuild")
    assert "we never rebuild" in rated.context
    assert rated.feedback[0].skills == ["rollback"]
    [record] = program("feedback", "list")["feedback"]
    assert dataclasses.asdict(rated.feedback[0]).items() <= record.items()
    assert record["exchange"]["answer"] == "I rebuilt it."


def test_teaching_changes_what_is_recalled(book):
    message = "customers see a blank checkout page since lunch"
    assert book.session("before").turn(OWNER, message).skills == []
    examples = ({"text": message, "skills": [name]} for name in ["nothing", "rollback"])
    taught = book.teach(OWNER, examples)
    assert (taught.learned, taught.skipped, taught.unknown) == (1, 1, ["nothing"])
    assert book.session("after").turn(OWNER, message).skills == ["rollback"]


def test_settings_win_over_files_and_files_can_be_left_out(skills, home):
    (home / "skillbook.toml").write_text("disabled = ['rollback']")
    (home / "mine.toml").write_text("tools.profile = 'read-only'")

    def session(**options):
        return Skillbook([skills], state=":memory:", **options).session("chat")

    assert session().turn(OWNER, ROLL_BACK).skills == []
    assert session(config=False).turn(OWNER, ROLL_BACK).skills == ["rollback"]
    assert len(session(config="mine.toml").tools(OWNER)) > 1
    minimal = session(config="mine.toml", settings={"tools": {"profile": "minimal"}})
    assert len(minimal.tools(OWNER)) == 1


def test_a_relative_folder_stays_put_when_the_process_moves(skills, monkeypatch):
    book = Skillbook(["library"], state="state")
    monkeypatch.chdir(skills)
    book.close()
    assert book.session("chat").turn(OWNER, ROLL_BACK).skills == ["rollback"]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ({"settings": {"recall": {"limt": 1}}}, "unknown-key", "`recall.limit`"),
        ({"config": "absent.toml"}, "unreadable-config", "absent.toml"),
        ({"folders": "library"}, "invalid-argument", "folders: invalid type: string"),
        ({"state": ""}, "no-state", ":memory:"),
    ],
)
def test_wrong_options_are_refused_at_once(options, code, message):
    with pytest.raises(SkillbookError, match=message) as raised:
        Skillbook(**options)
    assert raised.value.code == code
    assert pickle.loads(pickle.dumps(raised.value)).code == code


@pytest.mark.parametrize(
    ("speaker", "message", "cause"),
    [
        (Speaker("u1", "ownr"), "hi", "speaker.role: unknown variant `ownr`"),
        (Speaker("", "owner"), "hi", "speaker.id: the id is empty"),
        ("u1", "hi", "expected a speaker"),
        (OWNER, None, "message: invalid type: null"),
        (OWNER, b"hi", "bytes"),
    ],
)
def test_a_wrong_argument_is_named(book, speaker, message, cause):
    with pytest.raises(ArgumentError, match=cause):
        book.session("chat").turn(speaker, message)


@pytest.mark.parametrize("id", [None, "", 1])
def test_a_session_needs_an_id(book, id):
    for make in [book.session, book.session("chat").subagent]:
        with pytest.raises(ArgumentError, match=f"session's id .* is {id!r}"):
            make(id)


def test_an_empty_list_does_not_stand_for_the_default_folders():
    with pytest.raises(SkillbookError, match="the list of folders is empty"):
        Skillbook(folders=[])


@pytest.mark.parametrize("tail", ["\ud83d", "\0", " \U0001f9a2"])
def test_any_text_is_a_message(book, tail):
    assert book.session("chat").turn(OWNER, ROLL_BACK + tail).skills == ["rollback"]


def test_a_missing_folder_is_a_problem_that_is_logged_once(skills, caplog):
    session = Skillbook(["absent", skills], state=":memory:").session("chat")
    for _ in range(2):
        [problem] = session.turn(OWNER, ROLL_BACK).problems
    assert problem.path.endswith("absent")
    assert caplog.messages == [problem.text]


def test_the_async_forms_do_the_same(skills):
    async def talk():
        async with Skillbook([skills], state=":memory:") as book:
            session = book.session("chat")
            assert await session.aprompt() == session.prompt()
            assert await session.atools(OWNER, "mcp") == session.tools(OWNER, "mcp")
            turns = await asyncio.gather(*(session.aturn(OWNER, ROLL_BACK) for _ in range(8)))
            assert sum(ROLLBACK_BODY in turn.context for turn in turns) == 1
            await session.acompacted()
            assert (await session.aprepare(OWNER, [ROLL_BACK])).skills == ["rollback"]
            await session.aanswered("Done.")
            assert (await session.arate(OWNER, "up")).feedback[0].kind == "up"
            assert (await book.ateach(OWNER, [{"text": "hello", "skills": []}])).learned == 1
            with pytest.raises(SkillbookError, match="semantic recall is off"):
                await book.aembed()

    asyncio.run(talk())


@pytest.mark.parametrize("kind", [Skillbook, Session])
def test_every_blocking_method_has_an_async_twin_with_its_signature(kind):
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        is_instant = name in {"session", "subagent"}
        if not (name.startswith("_") or is_instant or inspect.iscoroutinefunction(method)):
            assert inspect.signature(getattr(kind, f"a{name}")) == inspect.signature(method)
