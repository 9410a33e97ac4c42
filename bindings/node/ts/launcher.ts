#!/usr/bin/env node
/** The `skillbook` command: runs the native program, and ends as it does. */

import { spawn } from "node:child_process";
import { isatty } from "node:tty";
import { platformFile } from "./platform.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function fail(error: unknown): never {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

function launch(): void {
  const program = platformFile(process.platform === "win32" ? "skillbook.exe" : "skillbook");
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      // A terminal sends its Ctrl-C to the program as well.
      if (signal !== "SIGINT" || !isatty(0)) {
        child.kill(signal);
      }
    });
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? 1;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

try {
  launch();
} catch (error) {
  fail(error);
}
