//! Times the same turns from Rust, Python and Node.js.

use std::{
    env::consts::EXE_SUFFIX,
    ffi::OsString,
    path::{self, PathBuf},
};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::packages;

const ROUNDS: usize = 31;
/// One conversation. As in a real one, most of its messages need no skill.
const MESSAGES: [&str; 10] = [
    "this test passes on my laptop but fails in CI",
    "yes, go on",
    "what does that function return?",
    "rename it to parse_header",
    "production is down, roll back the last deploy",
    "thanks",
    "show me the diff",
    "write the release notes for this version",
    "shorter please",
    "ok, that is all for today",
];

#[derive(Debug, clap::Args)]
pub(crate) struct Bench {
    /// The folder of skills, in place of the examples
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

impl Bench {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let skills = match self.from {
            Some(folder) => path::absolute(folder)?,
            None => shell.current_dir().join("examples/skills"),
        };
        let callers = callers(shell)?;

        // They take turns, so that a busy moment of the machine falls on all alike.
        let mut times = vec![Vec::new(); callers.len()];
        for _ in 0..ROUNDS {
            for ((_, command), times) in callers.iter().zip(&mut times) {
                let state = shell.create_temp_dir()?;
                let state = state.path();
                let (program, arguments) = (&command[0], &command[1..]);
                let run = cmd!(shell, "{program} {arguments...} {skills} {state} {MESSAGES...}");
                times.push(run.read()?.parse::<f64>()?);
            }
        }

        println!("| Caller | One turn | Ratio to Rust | Its range |\n|---|--:|--:|--:|");
        for ((name, _), own) in callers.iter().zip(&times) {
            let ratios = own.iter().zip(&times[0]).map(|(own, of_rust)| own / of_rust);
            let [least, ratio, most] = least_median_most(ratios.collect());
            let [_, time, _] = least_median_most(own.clone());
            println!("| {name} | {time:.0} µs | {ratio:.2} | {least:.2} to {most:.2} |");
        }
        Ok(())
    }
}

/// The name and the command of each, with Rust's first.
fn callers(shell: &Shell) -> Result<[(&'static str, Vec<OsString>); 4]> {
    let packages = packages::build(shell, false)?;
    let rust = packages.program.with_file_name(format!("skillbook-turns{EXE_SUFFIX}"));
    let python = super::install_wheel(shell, &packages)?.join("python");
    let in_python = |form: &str| {
        vec![python.clone().into(), "bindings/python/bench/turns.py".into(), form.into()]
    };
    let script = super::install_npm(shell, &packages)?.join("bench").join("turns.ts");
    Ok([
        ("Rust", vec![rust.into()]),
        ("Python, blocking", in_python("blocking")),
        ("Python, asyncio", in_python("async")),
        ("Node.js", vec!["node".into(), script.into()]),
    ])
}

fn least_median_most(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0, values.len() / 2, values.len() - 1].map(|place| values[place])
}
