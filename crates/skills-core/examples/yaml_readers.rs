//! Measures what the reader of plain YAML saves, on a folder of skills.
//!
//! ```sh
//! cargo run --release -p skills-core --example yaml_readers -- DIR
//! ```
//!
//! The plain reader passes over a blank line and gives up at a comment. So a line of one kind or
//! the other, put at the top of the frontmatter, chooses the reader.

use std::{
    env, fs,
    hint::black_box,
    io,
    path::Path,
    time::{Duration, Instant},
};

use skills_core::{BoxError, Skill, SkillName, layout};

const ROUNDS: usize = 15;
const FOR_BOTH_READERS: &[u8] = b"\n";
const FOR_THE_FULL_PARSER: &[u8] = b"#\n";

/// One pass over the folder.
#[derive(Default)]
struct Pass {
    skills: usize,
    parsing: Duration,
    /// With listing the folders and reading the files.
    whole: Duration,
}

fn main() -> Result<(), BoxError> {
    let folder = env::args_os().nth(1).ok_or("give a folder of skills")?;
    let mut both = Vec::new();
    let mut full = Vec::new();
    // They take turns, so that a busy moment falls on both.
    for _ in 0..ROUNDS {
        both.push(time_pass(folder.as_ref(), FOR_BOTH_READERS)?);
        full.push(time_pass(folder.as_ref(), FOR_THE_FULL_PARSER)?);
    }
    println!("{} skills, one thread, the fastest of {ROUNDS} rounds", both[0].skills);
    compare("parsing", &both, &full, |pass| pass.parsing);
    compare("listing, reading and parsing", &both, &full, |pass| pass.whole);
    Ok(())
}

fn time_pass(folder: &Path, first_line: &[u8]) -> Result<Pass, BoxError> {
    let mut pass = Pass::default();
    let start = Instant::now();
    scan(folder, first_line, &SkillName::new("measured")?, &mut pass)?;
    pass.whole = start.elapsed();
    Ok(pass)
}

fn scan(folder: &Path, first_line: &[u8], name: &SkillName, pass: &mut Pass) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.metadata()?.is_dir() {
            scan(&entry.path(), first_line, name, pass)?;
        } else if layout::is_skill_file(&entry.file_name().to_string_lossy()) {
            let mut bytes = fs::read(entry.path())?;
            if let Some(fence_end) = memchr::memchr(b'\n', &bytes) {
                bytes.splice(fence_end + 1..fence_end + 1, first_line.iter().copied());
            }
            let start = Instant::now();
            let parsed = black_box(Skill::parse(name.clone(), &bytes));
            pass.parsing += start.elapsed();
            pass.skills += usize::from(parsed.is_ok());
        }
    }
    Ok(())
}

fn compare(work: &str, both: &[Pass], full: &[Pass], time_of: fn(&Pass) -> Duration) {
    let both = both.iter().map(time_of).min().unwrap_or_default();
    let full = full.iter().map(time_of).min().unwrap_or_default();
    let ratio = full.div_duration_f64(both);
    println!("{work}: {both:.0?}, and {full:.0?} with the full parser alone ({ratio:.2} times)");
}
