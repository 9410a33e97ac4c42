//! Chooses the path by which hosts run this program.

use std::path::{Path, PathBuf};

use skillbook::Environment;
use skills_core::{Problem, platform::Platform};

use super::{
    command::NAME,
    copy::OwnCopy,
    transience::{self, Transience},
};

/// The running program, and a path to it that lasts.
#[derive(Clone, Debug)]
pub(super) struct Program {
    /// Its file, with no link on the way.
    pub(super) running: PathBuf,
    pub(super) lasting: PathBuf,
    /// Why `lasting` is a copy, if it has to be one.
    pub(super) transience: Option<Transience>,
}

impl Program {
    /// This blocks.
    pub(super) fn find(environment: &Environment) -> Result<Self, Problem> {
        let running = std::env::current_exe().and_then(dunce::canonicalize).map_err(|error| {
            let cause = format!("cannot find this program's path: {error}");
            Problem::error("program-missing", cause, "install it again")
        })?;
        let copy = OwnCopy::new(environment).map(|copy| copy.path().to_owned());
        if let Some(copy) = copy.clone().filter(|copy| leads_to(copy, &running)) {
            return Ok(Self { running, lasting: copy, transience: None });
        }

        let transience = Transience::of(&running, environment, Platform::CURRENT);
        // An installer moves its link to each new version. No link saves a file in a cache.
        if matches!(transience, None | Some(Transience::Versioned))
            && let Some(link) = lasting_link(&running, environment)
        {
            return Ok(Self { running, lasting: link, transience: None });
        }
        let lasting = match transience {
            None => running.clone(),
            Some(place) => copy.ok_or_else(|| {
                let cause =
                    format!("this program is in {place}, and there is no home to copy it to");
                Problem::error("no-home", cause, "set HOME").at(&running)
            })?,
        };
        Ok(Self { running, lasting, transience })
    }
}

/// The place of `program` on `PATH`, if it has one that lasts.
fn lasting_link(program: &Path, environment: &Environment) -> Option<PathBuf> {
    let name = program.file_name().and_then(|name| name.to_str()).unwrap_or(NAME);
    let link = environment.resolve(transience::find_program(name, environment)?);
    let lasts = Transience::of(&link, environment, Platform::CURRENT).is_none();
    (lasts && leads_to(&link, program)).then_some(link)
}

fn leads_to(path: &Path, real: &Path) -> bool {
    dunce::canonicalize(path).is_ok_and(|it| it == real)
}
