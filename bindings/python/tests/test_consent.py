"""A model's change is applied only on a person's yes."""

import asyncio

import pytest
from samples import MEMBER, NEW_SKILL, OWNER

from skillbook import ArgumentError, Reject


def create(book, consent):
    return book.session("chat", consent=consent).call(OWNER, "skill_create", NEW_SKILL)


def test_a_yes_applies_the_change_that_was_shown(book, skills):
    questions = []
    reply = create(book, lambda question: questions.append(question) or True)
    assert (reply.ok, reply.proposal) == (True, None)
    [question] = questions
    assert question.summary == "create release"
    assert "+Sign it." in question.diff
    assert "Sign it." in (skills / "release" / "SKILL.md").read_text()


@pytest.mark.parametrize(("no", "told"), [(False, "no reason"), (Reject("too vague"), "too vague")])
def test_a_no_goes_back_to_the_model(book, skills, program, no, told):
    reply = create(book, lambda _: no)
    assert not reply.ok
    assert told in reply.content
    assert not (skills / "release").exists()
    assert program("review")["proposals"] == []


@pytest.mark.parametrize("consent", [None, lambda _: None])
def test_with_no_answer_it_waits_and_can_be_answered_later(book, skills, consent):
    reply = create(book, consent)
    assert (reply.question.summary, reply.question.proposal) == ("create release", reply.proposal)
    assert not book.session("later").answer(MEMBER, reply.proposal, True).ok
    assert not (skills / "release").exists()
    assert book.session("later").answer(OWNER, reply.proposal, True).ok
    assert (skills / "release").exists()


async def async_yes(question):
    await asyncio.sleep(0)
    return True


@pytest.mark.parametrize(
    ("consent", "error"),
    [
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda _: "no", ArgumentError),
        (lambda _: 1, ArgumentError),
        (async_yes, ArgumentError),
    ],
)
def test_a_callback_that_goes_wrong_approves_nothing_and_loses_nothing(
    book, skills, program, consent, error
):
    with pytest.raises(error):
        create(book, consent)
    assert not (skills / "release").exists()
    assert [proposal["skill"] for proposal in program("review")["proposals"]] == ["release"]


@pytest.mark.parametrize("consent", [async_yes, lambda _: True])
def test_an_async_call_takes_either_kind_of_callback(book, skills, consent):
    asyncio.run(book.session("chat", consent=consent).acall(OWNER, "skill_create", NEW_SKILL))
    assert (skills / "release").exists()


def test_a_callback_may_use_the_library_itself(book):
    def consent(question):
        return book.session("aside").call(OWNER, "skill_list").ok

    assert create(book, consent).content == "Done: create release."
