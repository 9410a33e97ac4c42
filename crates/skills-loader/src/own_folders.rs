//! Where Skillbook keeps what must last: its state, and a copy of its program.

use std::path::{Path, PathBuf};

use skills_core::platform::Platform;

const NAME: &str = "skillbook";
/// What shows that a folder holds a state.
const DATABASE: &str = "state.db";

/// The folders that a system gives to all of one user's programs.
pub(crate) struct Bases {
    /// `~/.local/share`, or `%APPDATA%`.
    pub(crate) data: PathBuf,
    /// `~/.local/state`, or `%LOCALAPPDATA%`.
    pub(crate) state: PathBuf,
}

#[derive(Clone, Debug)]
pub(crate) struct OwnFolders {
    pub(crate) state: PathBuf,
    pub(crate) program: PathBuf,
}

impl OwnFolders {
    pub(crate) fn new(platform: Platform, bases: &Bases) -> Self {
        match platform {
            Platform::Unix => {
                Self { state: bases.state.join(NAME), program: bases.data.join(NAME).join("bin") }
            }
            Platform::Windows => Self {
                state: state_on_windows(&bases.data, &bases.state),
                // Not in `Programs`, where a user may well unpack the archive.
                program: bases.state.join("skillbook-program"),
            },
        }
    }
}

/// The roaming folder may be a network share, where SQLite's log does not work. Release 0.1.0 kept
/// the state there all the same, and such a state stays in use.
fn state_on_windows(roaming: &Path, local: &Path) -> PathBuf {
    // The local folder called `skillbook` is the cache, which a user may delete.
    let usual = local.join("skillbook-state");
    let former = roaming.join(NAME);
    if !usual.join(DATABASE).exists() && former.join(DATABASE).exists() { former } else { usual }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn on_windows_a_new_state_is_local_and_an_old_one_stays_where_it_is() {
        let home = tempfile::tempdir().unwrap();
        let bases = Bases { data: home.path().join("Roaming"), state: home.path().join("Local") };
        let folders = || OwnFolders::new(Platform::Windows, &bases);
        let write = |path: &str| {
            let path = home.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        };
        assert_eq!(folders().program, home.path().join("Local/skillbook-program"));

        write("Roaming/skillbook/config.toml");
        assert_eq!(folders().state, home.path().join("Local/skillbook-state"));
        write("Roaming/skillbook/state.db");
        assert_eq!(folders().state, home.path().join("Roaming/skillbook"));
        write("Local/skillbook-state/state.db");
        assert_eq!(folders().state, home.path().join("Local/skillbook-state"));
    }
}
