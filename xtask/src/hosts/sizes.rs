//! Measures each host's first request to its model: alone, with Skillbook, and lean.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use scripted_model::{Reply, Server};
use skills_core::format;
use walkdir::WalkDir;

use super::{
    codex,
    home::Home,
    more::{self, Driver},
};

/// It recalls nothing, so only what every conversation pays for is measured.
const MESSAGE: &str = "yes, go on";
/// How much of a description must be in a request to count as listed. Hosts cut long ones.
const DESCRIPTION_START: usize = 30;

#[derive(Debug, clap::Args)]
pub(crate) struct Sizes {
    /// A folder with a folder for each skill
    skills: PathBuf,
    /// Use the program in target/debug as it is
    #[arg(long)]
    pub(crate) no_build: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Alone,
    WithSkillbook,
    Lean,
}

#[derive(Clone, Copy)]
enum Subject {
    Claude,
    Codex,
    Other(&'static dyn Driver),
}

/// A host's first request.
struct Measure {
    bytes: usize,
    /// How many of the skills' descriptions it holds.
    descriptions: usize,
    /// The host allows its listing to be shrunk, and it was.
    is_lean: bool,
}

impl Sizes {
    /// Prints a table in Markdown, and fails if a lean request is not smaller than the host's own.
    pub(super) fn print(&self, target: &Path) -> Result<()> {
        let descriptions = self.descriptions()?;
        ensure!(!descriptions.is_empty(), "{} holds no skill", self.skills.display());
        println!("| Host | Alone | With Skillbook | Lean | Descriptions, alone and lean |");
        println!("|---|--:|--:|--:|--:|");
        let mut larger = Vec::new();
        let others = more::DRIVERS.map(Subject::Other);
        for subject in [Subject::Claude, Subject::Codex].into_iter().chain(others) {
            let name = subject.name();
            let measure = |mode| {
                self.measure(target, subject, mode, &descriptions)
                    .with_context(|| format!("cannot measure {name}"))
            };
            let alone = measure(Mode::Alone)?;
            let with = measure(Mode::WithSkillbook)?;
            let lean = measure(Mode::Lean)?;
            let shown = if lean.is_lean { lean.bytes.to_string() } else { "no way".to_owned() };
            let listed = format!("{}, {}", alone.descriptions, lean.descriptions);
            println!("| {name} | {} | {} | {shown} | {listed} |", alone.bytes, with.bytes);
            if lean.is_lean && lean.bytes >= alone.bytes {
                larger.push(name);
            }
        }
        ensure!(larger.is_empty(), "lean is not smaller than alone in {}", larger.join(", "));
        Ok(())
    }

    fn measure(
        &self,
        target: &Path,
        subject: Subject,
        mode: Mode,
        descriptions: &[String],
    ) -> Result<Measure> {
        // No client retries this status.
        let mut home = Home::new(target, Server::answering(|_| Reply::error(400, "measured")))?;
        fs::remove_dir_all(home.path("project/skills"))?;
        copy_folder(&self.skills, &home.path(subject.folder()))?;
        let is_lean = subject.set_up(&mut home, mode)?;
        let sent = subject.first_request(&home, mode)?;
        let descriptions = descriptions.iter().filter(|start| sent.contains(*start)).count();
        Ok(Measure { bytes: sent.len(), descriptions, is_lean })
    }

    /// For each skill, a stretch of its description that no host would escape.
    fn descriptions(&self) -> Result<Vec<String>> {
        let folders = fs::read_dir(&self.skills);
        let folders = folders.with_context(|| format!("cannot read {}", self.skills.display()))?;
        let mut found = Vec::new();
        for folder in folders {
            let Ok(bytes) = fs::read(folder?.path().join("SKILL.md")) else { continue };
            let Ok(Some(frontmatter)) = format::frontmatter(&format::decode(&bytes).0) else {
                continue;
            };
            let description = frontmatter["description"].as_str().unwrap_or_default();
            let mut stretches = description.split(['\n', '"', '\'', '\\', '<', '>', '&']);
            let long = stretches.find(|stretch| stretch.len() >= DESCRIPTION_START);
            found.extend(long.map(|it| it[..it.floor_char_boundary(DESCRIPTION_START)].to_owned()));
        }
        Ok(found)
    }
}

impl Subject {
    fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Other(driver) => driver.id(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Other(driver) => driver.name(),
        }
    }

    /// Where it loads the user's skills from.
    fn folder(self) -> &'static str {
        match self {
            Self::Claude => "home/.claude/skills",
            _ => "home/.agents/skills",
        }
    }

    fn arguments(self) -> Vec<&'static str> {
        match self {
            Self::Claude => vec!["-p", MESSAGE],
            Self::Codex => vec!["exec", MESSAGE],
            Self::Other(driver) => driver.arguments(MESSAGE),
        }
    }

    /// On a busy machine a host may not wait for the server, and is then run again.
    fn first_request(self, home: &Home, mode: Mode) -> Result<String> {
        for _ in 0..3 {
            let earlier = home.api.requests().len();
            // The host fails, having been refused.
            let outcome = home.run(&home.host(self.id()), &self.arguments());
            let mut requests = home.api.requests().into_iter().skip(earlier);
            let first = requests.find(|request| request.body["tools"].get(0).is_some());
            let first = first.with_context(|| format!("the model was never asked: {outcome:?}"))?;
            let sent = first.body.to_string();
            if mode == Mode::Alone || sent.contains("load_skill") {
                return Ok(sent);
            }
        }
        bail!("its first request lacks Skillbook's tools")
    }

    /// Returns whether its listing was shrunk.
    fn set_up(self, home: &mut Home, mode: Mode) -> Result<bool> {
        match self {
            Self::Claude => {}
            Self::Codex => codex::use_mock(home)?,
            Self::Other(driver) => driver.configure(home)?,
        }
        match mode {
            Mode::Alone => return Ok(false),
            Mode::WithSkillbook => home.ask(&["setup", self.id()])?,
            Mode::Lean => home.ask(&["setup", self.id(), "--lean"])?,
        };
        match self {
            Self::Claude => {}
            Self::Codex => codex::admit_skillbook(home)?,
            Self::Other(driver) => return Ok(mode == Mode::Lean && driver.finish_lean(home)),
        }
        Ok(mode == Mode::Lean)
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
