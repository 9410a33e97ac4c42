//! The contract, through the public interface.

mod fixing;
mod journal;
mod lookup;
mod package;
mod placeholders;
mod platform;
mod reading;
mod repairs;
mod requirements;
mod secrets;
mod spec;
mod text;
mod writing;

use proptest::test_runner::{Config, RngSeed};
use skills_core::{Problem, Skill};

fn parse(bytes: impl AsRef<[u8]>) -> Result<(Skill, Vec<Problem>), Problem> {
    Skill::parse("sample".parse()?, bytes.as_ref())
}

fn file(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\nFollow the steps.\n")
}

/// The skill with this frontmatter, and the codes of what was repaired.
fn read(frontmatter: &str) -> (Skill, Vec<String>) {
    let (skill, problems) = parse(file(frontmatter)).expect("the frontmatter can be read");
    (skill, problems.iter().map(|problem| problem.code.to_string()).collect())
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
