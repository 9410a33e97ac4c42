/** Carries requests to the native module as JSON. */

import { SkillbookError } from "./error.js";
import { platformFile, require } from "./platform.js";
import type { OpenOptions, Problem } from "./values.js";

interface NativeBook {
  ask(request: string): Promise<string>;
}

interface NativeModule {
  Book: new (options: string) => NativeBook;
}

type Answer<T> = { result: T } | { failure: { code: string; message: string } };

/** One library on the native side. */
export class Bridge {
  readonly #book: NativeBook;
  readonly #reported = new Set<string>();

  constructor(options: OpenOptions) {
    const native: NativeModule = require(platformFile("skillbook.node"));
    this.#book = new native.Book(encode(options));
  }

  async ask<T>(request: string, parameters: object = {}): Promise<T> {
    const answer: Answer<T> = JSON.parse(await this.#book.ask(encode({ [request]: parameters })));
    if ("failure" in answer) {
      throw new SkillbookError(answer.failure.message, answer.failure.code);
    }
    return answer.result;
  }

  /** Makes a process warning of each problem that is new. */
  report(problems: Problem[]): void {
    for (const { text, code } of problems) {
      if (!this.#reported.has(text)) {
        this.#reported.add(text);
        process.emitWarning(text, { type: "SkillbookWarning", code });
      }
    }
  }
}

function encode(value: unknown): string {
  // A message that was cut inside an emoji ends in half a character, which UTF-8 cannot hold.
  return JSON.stringify(value, (_, it) => (typeof it === "string" ? it.toWellFormed() : it));
}
