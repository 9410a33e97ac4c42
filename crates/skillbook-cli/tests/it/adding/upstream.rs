//! A repository on the disk, which git takes for `acme/skills` on GitHub.

use std::{fs, process::Command};

use serde_json::Value;

use crate::sandbox::Sandbox;

const FOLDER: &str = "hosted/acme/skills.git";

pub(super) struct Upstream<'a>(&'a Sandbox);

impl<'a> Upstream<'a> {
    /// With this configuration, git can reach nothing but the disk.
    pub(super) fn new(sandbox: &'a Sandbox) -> Self {
        let hosted = sandbox.path("hosted");
        let config = format!(
            "[url \"file://{}/\"]\ninsteadOf = https://github.com/\n\
             insteadOf = https://me:hunter2@github.com/\n\
             [protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n\
             [user]\nname = Test\nemail = test@example.invalid\n",
            hosted.display()
        );
        sandbox.write("home/.gitconfig", config);
        fs::create_dir_all(sandbox.path(FOLDER)).unwrap();
        let upstream = Self(sandbox);
        upstream.git(&["init", "--quiet", "--initial-branch=main"]);
        upstream
    }

    pub(super) fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.0.path(FOLDER));
        git.env_clear().env("HOME", self.0.path("home"));
        git.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = git.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Commits one file.
    pub(super) fn file(&self, path: &str, content: &str) -> &Self {
        self.0.write(&format!("{FOLDER}/{path}"), content);
        self.git(&["add", "--all"]);
        self.commit()
    }

    pub(super) fn commit(&self) -> &Self {
        self.git(&["commit", "--quiet", "--message=Change"]);
        self
    }

    pub(super) fn skill(&self, name: &str, description: &str, body: &str) -> &Self {
        self.file(&format!("skills/{name}/SKILL.md"), &skill_text(name, description, body))
    }

    /// Commits a version of the skill `deploy`.
    pub(super) fn deploy(&self, body: &str) -> &Self {
        self.file("skills/deploy/SKILL.md", &deploy_text(body))
    }
}

fn skill_text(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

pub(super) fn deploy_text(body: &str) -> String {
    skill_text("deploy", "Use when shipping a release to production", body)
}

pub(super) fn lock(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("project/skills-lock.json")).unwrap()
}

pub(super) fn clear_cache(sandbox: &Sandbox) {
    fs::remove_dir_all(sandbox.path("home/.cache")).unwrap();
}
