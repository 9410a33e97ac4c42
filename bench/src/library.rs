//! Writes a library of skills to measure on, and draws messages from it.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use skills_core::Skill;
use skills_loader::Folder;

const FILLERS: [&str; 12] =
    ["the", "a", "to", "and", "of", "in", "for", "with", "is", "it", "on", "if"];
const ENDINGS: [&str; 6] = ["", "", "", "s", "ing", "ed"];
const VOCABULARY: f64 = 400_000.0;
/// Public skills have a median size of 5.4 kB, and one in a hundred is over 35 kB.
const MEDIAN_BYTES: f64 = 5400.0;
const SPREAD: f64 = 0.8;

/// `size` skills, each in a folder of its own: generated, or copied from those under `from`.
pub(crate) fn write(folder: &Path, size: usize, from: Option<&Path>) -> Result<()> {
    let originals = from.map(originals).transpose()?;
    let mut rng = Rng::with_seed(1);
    for number in 0..size {
        let (name, text) = match &originals {
            Some(originals) => {
                let (name, path) = &originals[number % originals.len()];
                (format!("{name}-{}", number / originals.len()), fs::read(path)?)
            }
            None => generate(number, &mut rng),
        };
        fs::create_dir_all(folder.join(&name))?;
        fs::write(folder.join(name).join("SKILL.md"), text)?;
    }
    settle();
    Ok(())
}

/// Waits until the files are old enough for a cache to trust their times.
pub(crate) fn settle() {
    thread::sleep(Duration::from_secs(3));
}

fn originals(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let found = files(folder)?.into_iter().enumerate().map(|(number, path)| {
        let name = path.parent().and_then(Path::file_name).unwrap_or_default();
        (format!("{}-{number}", name.to_string_lossy()), path)
    });
    Ok(found.collect())
}

/// The files of the skills in a folder, by path.
pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let scan = Folder::new(folder).scan_blocking();
    ensure!(!scan.skills.is_empty(), "{} has no skills", folder.display());
    Ok(scan.skills.iter().filter_map(|skill| skill.path()).map(Path::to_owned).collect())
}

/// Words follow Zipf's law, and each skill returns to a few topic words of its own.
fn generate(number: usize, rng: &mut Rng) -> (String, Vec<u8>) {
    let topic: Vec<_> = (0..30).map(|_| spell(rng.usize(200..20_000))).collect();
    let words = |count: usize, rng: &mut Rng| {
        let word = |_| match rng.u8(..10) {
            ..3 => FILLERS[rng.usize(..FILLERS.len())].to_owned(),
            3..5 => topic[rng.usize(..topic.len())].clone(),
            _ => spell(VOCABULARY.powf(rng.f64()) as usize) + ENDINGS[rng.usize(..ENDINGS.len())],
        };
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    };
    let name = format!("{}-{}-{number}", topic[0], topic[1]);
    let description = words(rng.usize(15..50), rng);
    let mut text = format!("---\nname: {name}\ndescription: Use when {description}.\n---\n");

    let bell = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
    let size = (MEDIAN_BYTES * (SPREAD * bell).exp()) as usize;
    while text.len() < size {
        text += &match rng.u8(..10) {
            0 => format!("\n## {}\n", words(3, rng)),
            1 => format!("\n```sh\n{} --{}\n```\n", words(4, rng), words(1, rng)),
            2..6 => format!("- {}\n", words(9, rng)),
            _ => format!("\n{}.\n", words(25, rng)),
        };
    }
    (name, text.into_bytes())
}

/// A pronounceable word that is longer the rarer it is.
fn spell(rank: usize) -> String {
    let (consonants, vowels) = (b"bcdfghklmnprstvz", b"aeiou");
    let digits = std::iter::successors(Some(rank + 80), |rest| Some(rest / 80).filter(|r| *r > 0));
    let syllables = digits.flat_map(|digit| [consonants[digit % 16], vowels[digit / 16 % 5]]);
    syllables.chain(*b"t").map(char::from).collect()
}

/// `count` messages, each a run of `length` words from the text of some skill.
pub(crate) fn messages(files: &[PathBuf], count: usize, length: usize) -> Result<Vec<String>> {
    let mut rng = Rng::with_seed(2);
    let message = |_| {
        let skill = Skill::from_text("any", &read(&files[rng.usize(..files.len())])?)?;
        let text = format!("{} {}", skill.description(), skill.body());
        let is_word = |word: &&str| word.starts_with(char::is_alphabetic);
        Ok(text.split_whitespace().filter(is_word).take(length).collect::<Vec<_>>().join(" "))
    };
    (0..count).map(message).collect()
}

pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| path.display().to_string())?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into()))
}

/// Adds a word that no other skill has, and tells which.
pub(crate) fn edit(path: &Path, round: usize) -> Result<String> {
    let word = format!("zq{}", spell(round));
    writeln!(fs::OpenOptions::new().append(true).open(path)?, "\n{word}")?;
    Ok(word)
}
