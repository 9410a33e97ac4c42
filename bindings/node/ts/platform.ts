/** Finds the package that has this platform's program and native module. */

import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { SkillbookError } from "./error.js";

export const require = createRequire(import.meta.url);

const ABI: Partial<Record<NodeJS.Platform, string>> = { linux: "-gnu", win32: "-msvc" };
const PACKAGE = `skillbook-${process.platform}-${process.arch}${ABI[process.platform] ?? ""}`;

interface Manifest {
  version: string;
  optionalDependencies?: Record<string, string>;
}

/** The path of one of that package's files. */
export function platformFile(name: string): string {
  const own: Manifest = require("../package.json");
  if (!own.optionalDependencies?.[PACKAGE]) {
    const cause = `Skillbook has no package for ${process.platform} on ${process.arch}`;
    throw new SkillbookError(`${cause}; build the program with Cargo`, "unsupported-platform");
  }

  const remedy = `install ${PACKAGE}@${own.version} too`;
  let manifest: string;
  try {
    manifest = require.resolve(`${PACKAGE}/package.json`);
  } catch (cause) {
    const why = "optional dependencies were left out, or this Linux has musl in place of glibc";
    const message = `the package ${PACKAGE} is missing: ${why}; ${remedy}`;
    throw new SkillbookError(message, "package-missing", { cause });
  }
  const { version }: Manifest = require(manifest);
  if (version !== own.version) {
    throw new SkillbookError(`${PACKAGE} has the version ${version}; ${remedy}`, "package-missing");
  }
  return join(dirname(manifest), name);
}
