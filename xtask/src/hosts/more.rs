//! Tries the program inside Gemini CLI, OpenCode, Copilot CLI and pi, with one story for all.

mod copilot;
mod gemini;
pub(super) mod history;
mod model;
mod opencode;
mod pi;

use std::{fs, path::Path, sync::mpsc::Sender};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::home::{ALWAYS_ON, DEBUGGING, Home, INVOICES, ROLLBACK, Skill};

pub(super) const DRIVERS: [&dyn Driver; 4] =
    [&gemini::Gemini, &opencode::OpenCode, &copilot::Copilot, &pi::Pi];

/// A tool's name, and the arguments with which the model calls it.
type Call = (String, Value);

/// How to run one host against the scripted model.
pub(super) trait Driver {
    /// Its name for Skillbook, and its program's.
    fn id(&self) -> &'static str;

    fn name(&self) -> &'static str;

    /// Points it at the model, with its telemetry and updates off.
    fn configure(&self, home: &mut Home) -> Result<()>;

    /// The arguments that send one message in a new session, with every tool allowed.
    fn arguments<'a>(&self, message: &'a str) -> Vec<&'a str>;

    /// The further arguments that take up the last session.
    fn resume(&self) -> &'static [&'static str];

    /// What a pointer to a skill in `file` says, and the call with which a model follows it.
    fn pointer(&self, name: &str, file: &Path) -> (String, Call);

    /// What stands before the names of Skillbook's tools.
    fn tool_prefix(&self) -> &'static str;

    /// The user's settings file, and the settings in it that switch a skill off.
    fn switch_off(&self, name: &str) -> (&'static str, Value);

    /// Does what `setup --lean` leaves to the user, and says whether the listing shrinks.
    fn finish_lean(&self, _home: &mut Home) -> bool {
        true
    }

    /// Tries what is this host's alone, once it is set up.
    fn check_more(&self, _trial: &Trial) -> Result<()> {
        Ok(())
    }
}

/// A host in an empty home, with a model that calls the tools it is told to.
pub(super) struct Trial<'a> {
    driver: &'a dyn Driver,
    home: Home,
    script: Sender<Call>,
}

impl<'a> Trial<'a> {
    fn new(driver: &'a dyn Driver, target: &Path) -> Result<Self> {
        let (api, script) = model::start();
        let mut home = Home::new(target, api)?;
        driver.configure(&mut home)?;
        Ok(Self { driver, home, script })
    }

    fn say(&self, message: &str) -> Result<()> {
        self.run(&self.driver.arguments(message))
    }

    /// Like [`say`](Self::say), in the last session.
    fn say_next(&self, message: &str) -> Result<()> {
        self.run(&[&self.driver.arguments(message), self.driver.resume()].concat())
    }

    fn run(&self, arguments: &[&str]) -> Result<()> {
        self.home.run(&self.home.host(self.driver.id()), arguments).map(drop)
    }

    /// Has the model follow the pointer to `skill`, and gives that pointer.
    fn follow_pointer(&self, skill: &Skill) -> Result<String> {
        let file = self.home.path(&format!("{OWN_FOLDER}/{}/SKILL.md", skill.name));
        let (pointer, call) = self.driver.pointer(skill.name, &file);
        self.script.send(call)?;
        Ok(format!("{} ({pointer})", skill.description))
    }

    fn expect_uses(&self, skill: &Skill, expected: u64) -> Result<()> {
        let uses = self.home.uses(skill.name)?;
        ensure!(uses == expected, "{} has {uses} uses, and not {expected}", skill.name);
        Ok(())
    }

    /// Checks how often the last request to the model has `text`.
    fn expect_times(&self, text: &str, expected: usize) -> Result<()> {
        let requests = self.home.api.requests();
        let last = requests.iter().rfind(|request| request.body["tools"].is_array());
        let times = last.map_or(0, |request| request.body.to_string().matches(text).count());
        ensure!(times == expected, "the model was sent {text:?} {times} times, not {expected}");
        Ok(())
    }
}

/// A folder that all four load skills from, and one that none does.
const OWN_FOLDER: &str = "project/.agents/skills";
const FOREIGN_FOLDER: &str = "project/skills";

pub(super) fn check(driver: &dyn Driver, target: &Path) -> Result<()> {
    let mut trial = Trial::new(driver, target)?;
    let id = driver.id();
    trial.home.skill(OWN_FOLDER, &INVOICES)?;
    trial.home.skill(FOREIGN_FOLDER, &ROLLBACK)?;
    trial.home.skill(FOREIGN_FOLDER, &DEBUGGING)?;
    // A path that the host's shell must be given in quotes.
    trial.home.write("it's.toml", "")?;
    let config = trial.home.path("it's.toml").to_string_lossy().into_owned();
    trial.home.ask(&["setup", id, "--config", &config])?;
    let problems = &trial.home.ask(&["doctor"])?["problems"];
    ensure!(*problems == json!([]), "the doctor found {problems}");

    // One of its own skills comes as a pointer, which loads, and the use is counted.
    let pointer = trial.follow_pointer(&INVOICES)?;
    trial.say(INVOICES.message)?;
    trial.home.expect_sent(&[&pointer, INVOICES.body, ALWAYS_ON], &[ROLLBACK.body])?;
    trial.expect_uses(&INVOICES, 1)?;

    // Any other comes whole, nothing comes twice, and the server's tools work.
    let load = format!("{}load_skill", driver.tool_prefix());
    trial.script.send((load, json!({"name": DEBUGGING.name})))?;
    trial.say_next(ROLLBACK.message)?;
    trial.home.expect_sent(&[ROLLBACK.body, DEBUGGING.body], &[])?;
    trial.expect_times(ALWAYS_ON, 1)?;
    trial.expect_uses(&DEBUGGING, 1)?;

    driver.check_more(&trial)?;

    // Lean, the host lists no description, and the skill still loads.
    trial.home.ask(&["setup", id, "--lean"])?;
    if driver.finish_lean(&mut trial.home) {
        trial.follow_pointer(&INVOICES)?;
        trial.say("yes, go on")?;
        trial.home.expect_sent(&[INVOICES.body], &[&format!(">{}<", INVOICES.description)])?;
    }

    // What the host forbids is not served.
    let (file, switch) = driver.switch_off(INVOICES.name);
    add_settings(&trial.home, file, switch)?;
    trial.say(INVOICES.message)?;
    trial.home.expect_sent(&[ALWAYS_ON], &[INVOICES.description, INVOICES.body])?;

    trial.home.ask(&["setup", id, "--remove"])?;
    trial.say(ROLLBACK.message)?;
    trial
        .home
        .expect_sent(&[ROLLBACK.message], &[ROLLBACK.body, ALWAYS_ON, driver.tool_prefix()])?;

    // A project's own files do as well, where the program is on `PATH`.
    trial.home.ask(&["setup", id, "--project"])?;
    trial.say(ROLLBACK.message)?;
    trial.home.expect_sent(&[ROLLBACK.body, ALWAYS_ON, driver.tool_prefix()], &[])
}

/// Adds top-level settings to a JSON file, which need not exist.
fn add_settings(home: &Home, file: &str, more: Value) -> Result<()> {
    let text = fs::read_to_string(home.path(file)).unwrap_or_else(|_| "{}".to_owned());
    let mut settings: Value = serde_json::from_str(&text)?;
    for (key, value) in more.as_object().into_iter().flatten() {
        settings[key] = value.clone();
    }
    home.write(file, &settings.to_string())
}
