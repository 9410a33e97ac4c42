//! Lints OpenCode's plugin and pi's extension, and checks them against their hosts' own types.

use std::{fs, path::Path};

use anyhow::Result;
use xshell::{Shell, cmd};

const SCRIPTS: [(&str, &str); 2] = [
    ("plugin.js", include_str!("../../../crates/skillbook-hosts/src/hosts/opencode/plugin.js")),
    ("extension.ts", include_str!("../../../crates/skillbook-hosts/src/hosts/pi/extension.ts")),
];

const TYPES: &str = "--noEmit --strict --noUncheckedIndexedAccess --checkJs --skipLibCheck \
    --module nodenext --target es2023 --types node";
const STYLE: &str = "--error-on-warnings --indent-style=space --line-width=100";

pub(super) fn check(target: &Path) -> Result<()> {
    // Beside the packages, so that their types are found.
    let folder = target.join("hosts");
    for (name, text) in SCRIPTS {
        fs::write(folder.join(name), text)?;
    }
    let names = SCRIPTS.map(|(name, _)| name);
    let programs = folder.join("node_modules").join(".bin");
    let shell = Shell::new()?;
    shell.change_dir(&folder);
    cmd!(shell, "{programs}/tsc {names...}").args(TYPES.split(' ')).quiet().run()?;
    cmd!(shell, "{programs}/biome check {names...}").args(STYLE.split(' ')).quiet().run()?;
    Ok(())
}
