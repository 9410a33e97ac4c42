//! An empty home folder and a repository beside it, for the program to run in.

use std::{
    ffi::OsStr,
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    /// Has `home` and the repository `project`, which is the working directory.
    pub(crate) fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for folder in ["home", "project/.git"] {
            fs::create_dir_all(sandbox.path(folder)).unwrap();
        }
        sandbox
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Puts a skill in the project's write folder.
    pub(crate) fn skill(&self, name: &str, description: &str, body: &str) -> &Self {
        let text = format!("---\nname: {name}\ndescription: {description:?}\n---\n{body}\n");
        self.write(&format!("project/.agents/skills/{name}/SKILL.md"), text)
    }

    /// Writes the user's own configuration.
    pub(crate) fn configure(&self, toml: &str) -> &Self {
        self.write("home/.config/skillbook/config.toml", toml)
    }

    /// The program, with no variable of this process but `PATH`.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_skillbook"), arguments)
    }

    /// Like [`command`](Self::command), for the program at another path.
    pub(crate) fn command_of(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.path("project")).stdin(Stdio::null());
        command.env_clear().env("HOME", self.path("home"));
        if cfg!(windows) {
            // Without these, the system would name the real user's folders.
            command.env("USERPROFILE", self.path("home"));
            command.env("APPDATA", self.path("home/.config"));
            command.env("LOCALAPPDATA", self.path("home/.cache"));
        }
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub(crate) fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(input.as_ref()).unwrap();
        Run::of(self.command(arguments).stdin(file.reopen().unwrap()))
    }

    /// The document of a run with `--json` that must succeed.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        let run = self.run(&[arguments, &["--json"]].concat());
        assert_eq!(run.code, 0, "{arguments:?}: {run:#?}");
        run.json()
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Self { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts the exit status, and that standard error has each of `words`.
    #[track_caller]
    pub(crate) fn assert_says(&self, code: i32, words: &[&str]) {
        let has_all = words.iter().all(|word| self.stderr.contains(word));
        assert!(self.code == code && has_all, "expected {code} and {words:?}: {self:#?}");
    }
}

/// The text under `key` of each item in a JSON array.
pub(crate) fn each<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
