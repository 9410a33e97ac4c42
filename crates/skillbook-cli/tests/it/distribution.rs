//! A distribution that hands the program a builder of its own.

use std::process::{Command, ExitCode};

use skillbook::Skillbook;
use skillbook_cli::Program;
use skills_core::{BoxError, Layer, Scan, Skill, SkillSource, async_trait};

use crate::sandbox::{Run, Sandbox};

/// Set when this test's own program is run as the distribution, to the arguments for that.
const ARGUMENTS: &str = "DISTRIBUTION_ARGUMENTS";
const THIS_TEST: &str = "distribution::its_builder_and_its_settings_reach_commands_and_the_hook";

struct Runbooks;

#[async_trait]
impl SkillSource for Runbooks {
    fn name(&self) -> &str {
        "runbooks"
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let text = "Use when a failed production deploy must be rolled back.\n\nPromote the tag.";
        let mut scan = Scan::default();
        scan.skills.push(Skill::from_text("rollback", text)?.into());
        Ok(scan)
    }
}

/// The standard output of the distribution, amid that of the test harness.
fn run_distribution(sandbox: &Sandbox, arguments: &str) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", THIS_TEST, "--nocapture"]).current_dir(sandbox.path("project"));
    command.env_clear().env("HOME", sandbox.path("home")).env(ARGUMENTS, arguments);
    let run = Run::of(command.stdin(std::fs::File::open(sandbox.path("input")).unwrap()));
    assert_eq!(run.code, 0, "{run:#?}");
    run.stdout
}

#[test]
fn its_builder_and_its_settings_reach_commands_and_the_hook() {
    if let Ok(arguments) = std::env::var(ARGUMENTS) {
        let builder = Skillbook::builder().source(Layer::Package, Runbooks);
        let program = Program::new().builder(builder).without(&["writing-skills"]);
        assert_eq!(program.run_with(arguments.split(' ')), ExitCode::SUCCESS);
        return;
    }
    let sandbox = Sandbox::new();
    let prompt = "roll back the failed production deploy";
    let event = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
    sandbox.skill("own", "Use when it is the user's", "Mine.").write("input", event.to_string());

    let list = run_distribution(&sandbox, "skillbook list");
    for text in ["rollback", "the user's", "disabled: writing-skills"] {
        assert!(list.contains(text), "{text}: {list}");
    }
    let answer = run_distribution(&sandbox, "skillbook hook --deadline 120");
    assert!(answer.contains("Promote the tag."), "{answer}");
}
