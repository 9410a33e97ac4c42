/** `turns.ts SKILLS STATE MESSAGE…` prints the median time of a turn, in microseconds. */

import { Skillbook, type Speaker } from "skillbook";

const SESSIONS = 20;

const [skills = "", state = "", ...messages] = process.argv.slice(2);
const book = await Skillbook.open({ folders: [skills], state, config: false });
const speaker: Speaker = { id: "u1", role: "owner" };

const times: number[] = [];
for (let number = 0; number < SESSIONS; number++) {
  const session = await book.session(String(number));
  for (const message of messages) {
    const start = performance.now();
    await session.turn(speaker, message);
    times.push(performance.now() - start);
  }
}
times.sort((a, b) => a - b);
console.log(Math.round(1000 * (times[times.length >> 1] ?? Number.NaN)));
