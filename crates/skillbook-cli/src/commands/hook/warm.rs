//! Finishes in the background what the hook had no time for.
//!
//! Otherwise a library too large to index before the deadline would never be indexed.

use std::{
    fs::{self, File},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use skillbook::Environment;
use skillbook_hosts::Host;

use super::{Hook, detached};
use crate::app::App;

/// Ends a run that is stuck, as on a hung mount.
pub(super) const DEADLINE: Duration = Duration::from_secs(120);

/// Runs this command again with `--warm`, apart from the host's pipes and signals.
pub(super) fn start(host: &dyn Host, dir: &Path) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    arguments.extend(["--warm".into(), host.id().into(), dir.into()]);
    let _ = detached::start(&program, &arguments);
}

/// Reads and indexes the skills, unless another process is doing so.
pub(super) async fn run(hook: &Hook, app: &App, host: &Path, dir: &Path) -> Result<()> {
    let host = host.to_str().and_then(skillbook_hosts::find).context("no such host")?;
    let responder = hook.open(app, host, &Environment::current().with_working_dir(dir)).await?;
    let book = responder.book();
    let cache = book.library().cache_dir().context("there is no cache to fill")?;
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(cache)?;
    let lock = File::create(cache.join("warming.lock"))?;
    if lock.try_lock().is_ok() {
        book.snapshot().await?;
    }
    Ok(())
}
