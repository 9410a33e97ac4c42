//! Shares a lock file with the npm `skills` program, in both directions.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use scripted_model::Server;
use serde_json::Value;

use super::home::Home;

const REPOSITORY: &str = "hosted/acme/skills.git";
const LOCK: &str = "project/skills-lock.json";
const DEPLOY: &str = "project/.agents/skills/deploy/SKILL.md";
/// Names that sort differently by bytes and by JavaScript's rules, and a file that is hashed but
/// not copied.
const FILES: [&str; 12] = [
    "_x.md",
    "a.md",
    "B.md",
    "10.md",
    "2.md",
    "é.md",
    "日本.md",
    "ref-a.md",
    "ref_a.md",
    "ref/z.md",
    ".hidden",
    "metadata.json",
];
/// The program asks GitHub about a repository even with its telemetry off.
const NO_FETCH: &str = "--import=data:text/javascript,delete(globalThis.fetch)";

pub(super) fn check(target: &Path) -> Result<()> {
    for source in ["acme/skills", "acme/skills#main", "https://git.example.invalid/acme/skills.git"]
    {
        it_reads_our_lock(&Project::new(target)?, source)?;
    }
    we_read_its_lock(&Project::new(target)?)?;
    both_restore_from_a_folder(&Project::new(target)?)
}

fn it_reads_our_lock(project: &Project, source: &str) -> Result<()> {
    project.home.ask(&["add", source, "--yes"])?;
    let ours = project.read(LOCK)?;
    let said = project.skills(&["update", "--project", "--yes"])?;
    ensure!(said.contains("All project skills are up to date"), "it finds other hashes:\n{said}");

    project.remove("project/.agents")?;
    project.skills(&["experimental_install"])?;
    ensure!(project.read(DEPLOY)? == deploy("Build.", "Tag."), "it restored another text");

    project.remove("project/.agents")?;
    fs::remove_file(project.home.path(LOCK))?;
    project.add_with_npm(source)?;
    let theirs = project.read(LOCK)?;
    ensure!(ours == theirs, "for {source}, we wrote\n{ours}and it writes\n{theirs}");
    Ok(())
}

fn we_read_its_lock(project: &Project) -> Result<()> {
    project.add_with_npm("acme/skills")?;
    let theirs = project.read(LOCK)?;
    project.expect(&["update", "--yes"], "unchanged")?;

    // Its copy, edited. Skillbook has never seen the version that the edit started from.
    project.home.write(DEPLOY, &deploy("Build twice.", "Tag."))?;
    project.commit(&deploy("Build.", "Sign."))?;
    project.expect(&["update", "--yes"], "merged")?;
    ensure!(project.read(DEPLOY)? == deploy("Build twice.", "Sign."), "the merge went wrong");
    let said = project.skills(&["update", "--project", "--yes"])?;
    ensure!(said.contains("All project skills are up to date"), "it finds other hashes:\n{said}");

    // A new clone with its first lock, of a version that is no longer the latest.
    project.remove("project/.agents")?;
    project.remove("home/.cache")?;
    project.home.write(LOCK, &theirs)?;
    project.expect(&["add", "--yes"], "added")?;
    ensure!(project.read(DEPLOY)? == deploy("Build.", "Tag."), "we restored another version");
    ensure!(project.read(LOCK)? == theirs, "a restore changed its lock");
    project.expect(&["update", "--yes"], "updated")
}

fn both_restore_from_a_folder(project: &Project) -> Result<()> {
    let folder = format!("../{REPOSITORY}/skills");
    project.add_with_npm(&folder)?;
    project.remove("project/.agents")?;
    project.expect(&["add", "--yes"], "added")?;
    let theirs: Value = serde_json::from_str(&project.read(LOCK)?)?;

    project.remove("project/.agents")?;
    fs::remove_file(project.home.path(LOCK))?;
    project.expect(&["add", &folder, "--yes"], "added")?;
    let ours: Value = serde_json::from_str(&project.read(LOCK)?)?;
    for key in ["source", "sourceType", "computedHash"] {
        let is_same = ours["skills"]["deploy"][key] == theirs["skills"]["deploy"][key];
        ensure!(is_same, "we wrote {ours}, and it writes {theirs}");
    }
    project.remove("project/.agents")?;
    project.skills(&["experimental_install"])?;
    ensure!(project.read(DEPLOY)? == deploy("Build.", "Tag."), "it restored another text");
    Ok(())
}

fn deploy(first: &str, last: &str) -> String {
    format!("---\nname: deploy\ndescription: Use when shipping\n---\n{first}\n\n{last}\n")
}

/// A project, and a repository on the disk that git takes for any on the web.
struct Project {
    home: Home,
}

impl Project {
    fn new(target: &Path) -> Result<Self> {
        let home = Home::new(target, Server::queue([]))?;
        let version = home.run(Path::new("node"), &["--print", "process.versions.node"])?;
        let numbers: Vec<u32> =
            version.trim().split('.').filter_map(|it| it.parse().ok()).collect();
        ensure!(numbers >= vec![22, 20], "it needs Node.js 22.20 or later, and PATH has {version}");

        let config = format!(
            "[url \"file://{}/\"]\ninsteadOf = https://github.com/\n\
             insteadOf = https://git.example.invalid/\n\
             [user]\nname = Test\nemail = test@example.invalid\n",
            home.path("hosted").display()
        );
        home.write("home/.gitconfig", &config)?;
        for name in FILES {
            home.write(&format!("{REPOSITORY}/skills/deploy/{name}"), name)?;
        }
        let project = Self { home };
        project.git(&["init", "--quiet", "--initial-branch=main"])?;
        project.commit(&deploy("Build.", "Tag."))?;
        Ok(project)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let repository = format!("../{REPOSITORY}");
        self.home.run(Path::new("git"), &[&["-C", &repository], arguments].concat())
    }

    fn commit(&self, skill: &str) -> Result<()> {
        self.home.write(&format!("{REPOSITORY}/skills/deploy/SKILL.md"), skill)?;
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--message=Change"]).map(drop)
    }

    /// Runs the npm program.
    fn skills(&self, arguments: &[&str]) -> Result<String> {
        let options = format!("NODE_OPTIONS={NO_FETCH}");
        let program = self.home.host("skills");
        let start = [options.as_str(), "DO_NOT_TRACK=1", &program.to_string_lossy()];
        self.home.run(Path::new("env"), &[&start, arguments].concat())
    }

    fn add_with_npm(&self, source: &str) -> Result<()> {
        self.skills(&["add", source, "--agent", "codex", "--yes"]).map(drop)
    }

    /// Runs Skillbook, and checks the status of the one skill.
    fn expect(&self, arguments: &[&str], status: &str) -> Result<()> {
        let answer = self.home.ask(arguments)?;
        ensure!(answer["skills"][0]["status"] == status, "{arguments:?} gave {answer}");
        Ok(())
    }

    fn read(&self, path: &str) -> Result<String> {
        Ok(fs::read_to_string(self.home.path(path))?)
    }

    fn remove(&self, folder: &str) -> Result<()> {
        Ok(fs::remove_dir_all(self.home.path(folder))?)
    }
}
