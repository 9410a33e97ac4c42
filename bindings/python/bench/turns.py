"""`turns.py blocking|async SKILLS STATE MESSAGE…` prints a turn's median time, in microseconds."""

import asyncio
import statistics
import sys
import time

from skillbook import Skillbook, Speaker

SESSIONS = 20


async def main(form: str, skills: str, state: str, *messages: str) -> None:
    book = Skillbook([skills], state=state, config=False)
    speaker = Speaker("u1", "owner")

    times = []
    for number in range(SESSIONS):
        session = book.session(str(number))
        for message in messages:
            start = time.perf_counter()
            if form == "async":
                await session.aturn(speaker, message)
            else:
                session.turn(speaker, message)
            times.append(time.perf_counter() - start)
    print(round(statistics.median_high(times) * 1e6))


asyncio.run(main(*sys.argv[1:]))
