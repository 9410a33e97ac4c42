"""Threads, signals and forks."""

import asyncio
import ctypes
import multiprocessing
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import OWNER, ROLL_BACK

from skillbook import Skillbook, SkillbookError

forking = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")


@pytest.fixture
def server(skills):
    """A socket on which the state is expected, and a session that will call it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"postgres://u@127.0.0.1:{listener.getsockname()[1]}/db?sslmode=disable"
        yield listener, Skillbook([skills], state=url).session("chat")


def refuse(listener, text):
    connection, _ = listener.accept()
    with connection:
        connection.recv(4096)
        fields = f"SFATAL\0VFATAL\0CXX000\0M{text}\0\0".encode()
        connection.sendall(b"E" + struct.pack("!i", 4 + len(fields)) + fields)


def test_other_threads_run_during_a_call(server):
    listener, session = server
    threading.Thread(target=refuse, args=(listener, "said by a thread"), daemon=True).start()
    with pytest.raises(SkillbookError, match="said by a thread") as raised:
        session.compacted()
    assert raised.value.code == "state-unavailable"


def test_the_loop_runs_during_an_async_call(server):
    listener, session = server

    async def both():
        refusal = asyncio.to_thread(refuse, listener, "said by the loop")
        await asyncio.gather(session.acompacted(), refusal)

    with pytest.raises(SkillbookError, match="said by the loop"):
        asyncio.run(both())


@forking
def test_cancelled_calls_finish_after_their_loop_and_their_book_are_gone(skills, program):
    async def abandon():
        session = Skillbook([skills], state="state").session("chat")
        calls = [asyncio.create_task(session.arate(OWNER, "up", str(n))) for n in range(8)]
        await asyncio.sleep(0)
        for call in calls:
            call.cancel()

    asyncio.run(abandon())
    # A fork waits for them.
    assert in_child(lambda: asyncio.run(Skillbook([skills]).session("child").aprompt())) == 0
    assert len(program("feedback", "list")["feedback"]) == 8


EXITING = """
import asyncio, atexit, time
atexit.register(lambda: print(asyncio.run(session.aturn(speaker, "/minutes")).skills))
import skillbook

class Loop(asyncio.SelectorEventLoop):
    def call_soon_threadsafe(self, *arguments, **options):
        super().call_soon_threadsafe(*arguments, **options)
        time.sleep(0.3)
        print("delivered")

session = skillbook.Skillbook(["library"], state=":memory:").session("chat")
speaker = skillbook.Speaker("u1", "owner")
Loop().run_until_complete(session.aprompt())
"""


def test_an_exit_waits_for_a_thread_that_is_in_python_and_later_calls_still_work(skills):
    said = subprocess.check_output([sys.executable, "-c", EXITING], text=True, timeout=60)
    assert said.splitlines() == ["delivered", "['minutes']"]


@forking
def test_a_signal_such_as_ctrl_c_ends_a_call_that_still_waits(server, book):
    listener, session = server
    connections = []

    def send_signal():
        connection, _ = listener.accept()
        connection.recv(4096)
        connections.append(connection)
        os.kill(os.getpid(), signal.SIGUSR1)

    def handle_signal(number, frame):
        # A caller that had given up would have closed its end, which makes this one readable.
        has_given_up, _, _ = select.select(connections, [], [], 0)
        raise InterruptedError("too late" if has_given_up else "in time")

    signal.signal(signal.SIGUSR1, handle_signal)
    threading.Thread(target=send_signal, daemon=True).start()
    with pytest.raises(InterruptedError, match="in time"):
        session.compacted()
    connections[0].close()
    # The call no longer counts as running, or the fork would wait for it.
    assert in_child(lambda: book.session("chat").turn(OWNER, ROLL_BACK)) == 0


@forking
@pytest.mark.parametrize("does", ["close", "fork"])
def test_a_signals_handler_may_do_what_waits_for_the_call(skills, does):
    def child():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"postgres://u@127.0.0.1:{listener.getsockname()[1]}/db?sslmode=disable"
            book = Skillbook([skills], state=url)

            def handle_signal(number, frame):
                refuse(listener, "said by the handler")
                if does == "close":
                    book.close()
                else:
                    assert in_child(lambda: None) == 0

            def send_signal():
                select.select([listener], [], [])
                os.kill(os.getpid(), signal.SIGUSR1)

            signal.signal(signal.SIGUSR1, handle_signal)
            threading.Thread(target=send_signal, daemon=True).start()
            with pytest.raises(SkillbookError, match="said by the handler"):
                book.session("chat").compacted()

    # A child that hangs is ended by its alarm.
    assert in_child(child) == 0


def in_child(work, fork=None):
    """The exit status of a forked process that does `work`."""
    child = (fork or os.fork)()
    if child == 0:
        signal.alarm(60)
        try:
            work()
        except BaseException:  # noqa: BLE001, since the child must never return to pytest
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@forking
@pytest.mark.parametrize("state", [":memory:", "state"])
def test_a_session_goes_on_in_both_processes(skills, state):
    session = Skillbook([skills], state=state).session("chat")
    assert session.turn(OWNER, ROLL_BACK).skills == ["rollback"]

    def child():
        assert session.turn(OWNER, ROLL_BACK).skills == []
        assert in_child(lambda: session.turn(OWNER, "hello")) == 0

    assert in_child(child) == 0
    turn = session.turn(OWNER, ROLL_BACK)
    assert (turn.skills, turn.problems) == ([], [])


@forking
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_no_write_is_lost_when_busy_threads_and_children_share_a_database(book, program):
    def rate(name):
        for number in range(10):
            book.session(name).rate(OWNER, "up", str(number))

    context = multiprocessing.get_context("fork")
    children = [context.Process(target=rate, args=(f"child {n}",)) for n in range(4)]
    with ThreadPoolExecutor() as pool:
        threads = pool.map(rate, [f"thread {n}" for n in range(4)])
        for child in children:
            child.start()
        list(threads)
    # The last user of a database tidies its log away, and must know that it is not the last.
    book.close()
    for child in children:
        child.join(60)
    assert [child.exitcode for child in children] == [0] * 4
    assert len(program("feedback", "list")["feedback"]) == 80


@forking
def test_a_fork_without_pythons_hooks_works_unless_the_database_is_open(book):
    fork = ctypes.PyDLL(None).fork

    def works():
        assert book.session("chat").turn(OWNER, "hello").problems == []

    def is_refused():
        with pytest.raises(SkillbookError, match=r"call `close\(\)` before the fork"):
            works()

    assert in_child(works, fork) == 0
    works()
    assert in_child(is_refused, fork) == 0
    book.close()
    assert in_child(works, fork) == 0
