//! The interactive menu. It reads whole lines, so it works on any terminal and with a screen reader.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use skillbook::skills_registry::{Bundle, template};
use skills_core::{Entry, SkillName};

use super::{Own, author, editor, line};
use crate::{
    consent,
    exit::{Answer, Outcome},
    output,
};

const CHOICES: &str = "[v]iew, [c]reate, [e]dit, [i]mport, e[x]port, [d]elete or [q]uit?";

pub(super) async fn run(own: &Own<'_>) -> Outcome {
    loop {
        let skills = own.all().await?;
        output::note(&format!("\nThe skills of {}:", own.agent));
        for (number, skill) in (1..).zip(&skills) {
            output::note(&format!("{number:>3}. {}", line(skill)));
        }
        if skills.is_empty() {
            output::note("  none yet");
        }
        let choice = consent::line(CHOICES)?.map(|choice| choice.to_lowercase());
        let done = match choice.as_deref() {
            None | Some("q" | "quit") => return Ok(Answer::Yes),
            Some("") => continue,
            Some(choice) => act(own, choice, &skills).await,
        };
        if let Err(error) = done {
            output::error(&format!("{error:#}"));
        }
    }
}

async fn act(own: &Own<'_>, choice: &str, skills: &[Entry]) -> Outcome {
    match choice {
        "v" | "view" => own.show(pick(skills)?),
        "c" | "create" => {
            let name = SkillName::portable(&ask("Name:")?)?;
            ensure!(skills.iter().all(|skill| *skill.name() != name), "{name} exists; edit it");
            edit(own, &name, None).await
        }
        "e" | "edit" => {
            let skill = pick(skills)?;
            edit(own, skill.name(), Some(skill)).await
        }
        "i" | "import" => {
            let file = ask("File or folder:")?;
            let name = consent::line("Name (Enter for the file's):")?.context("cancelled")?;
            own.import(Path::new(&file), Some(name).filter(|name| !name.is_empty())).await
        }
        "x" | "export" => author::export(own.app, pick(skills)?, Path::new(&ask("File:")?)),
        "d" | "delete" => {
            let skill = pick(skills)?;
            match ask(&format!("Delete {}? [y/n]", skill.label()))?.to_lowercase().as_str() {
                "y" | "yes" => own.delete(skill.name().to_string()).await,
                _ => Ok(Answer::No),
            }
        }
        _ => bail!("{choice:?} is no choice; type one of the letters in brackets"),
    }
}

/// What was typed is never lost: if it cannot be saved, its file stays.
async fn edit(own: &Own<'_>, name: &SkillName, old: Option<&Entry>) -> Outcome {
    let start = old.map_or_else(|| Ok(template(name, None).into()), |old| old.source())?;
    let file = editor::edit(own.book.environment(), &start)?;
    let saved = async {
        let typed = crate::input::file(&file)?;
        if typed == start {
            output::note("Nothing was typed, so nothing was saved.");
            return Ok(Answer::No);
        }
        let now = own.all().await?.into_iter().find(|skill| skill.name() == name);
        let is_same = now.map(|now| now.digest()) == old.map(|old| old.digest());
        ensure!(is_same, "{name} was changed while you edited it");
        own.save(name.to_string(), Bundle::from_bytes(typed)).await
    };
    match saved.await {
        Err(error) => {
            Err(error.context(format!("your text is kept in {}", file.keep()?.display())))
        }
        saved => saved,
    }
}

fn pick(skills: &[Entry]) -> Result<&Entry> {
    ensure!(!skills.is_empty(), "there is no skill yet; create or import one");
    let answer = ask("Which one? (number or name)")?;
    let by_number =
        answer.parse().ok().and_then(|number: usize| skills.get(number.checked_sub(1)?));
    let by_name = || skills.iter().find(|skill| skill.name() == answer.as_str());
    by_number.or_else(by_name).with_context(|| format!("{answer:?} is not on the list"))
}

fn ask(prompt: &str) -> Result<String> {
    consent::line(prompt)?.filter(|answer| !answer.is_empty()).context("cancelled")
}
