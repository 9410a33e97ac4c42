//! Reads back which skills Skillbook's own hook added to a message.

/// The names in the `<recalled_skills>` section of a hook's text, if it has one.
pub(super) fn names(context: &str) -> Vec<String> {
    // Gemini CLI escapes the angle brackets.
    let context = context.replace("&lt;", "<").replace("&gt;", ">");
    let Some((_, section)) = context.split_once("<recalled_skills>") else { return Vec::new() };
    let lines = section.lines().take_while(|line| !line.starts_with("</recalled_skills>"));

    let mut names = Vec::new();
    let mut is_in_body = false;
    for line in lines {
        if let Some(name) = opens_body(line) {
            names.push(name.to_owned());
            is_in_body = true;
        } else if matches!(line, "</skill>" | "</constraint>") {
            is_in_body = false;
        } else if !is_in_body {
            names.extend(points_to(line).map(str::to_owned));
        }
    }
    names
}

fn opens_body(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("<skill name=\"").or(line.strip_prefix("<constraint name=\""))?;
    Some(rest.split_once('"')?.0)
}

fn points_to(line: &str) -> Option<&str> {
    let (name, _) = line.strip_prefix("- ")?.split_once(": ")?;
    Some(name.trim_end_matches(" (a constraint)"))
}

#[cfg(test)]
mod tests {
    use skillbook::skills_context::{Injection, InjectionOptions};
    use skills_core::{Catalog, Cause, Entry, Layer, Recalled, Skill, SkillName};

    #[test]
    fn it_reads_what_the_hook_writes() {
        let skill = |name| Skill::from_text(name, "Steps.\n\n- first: tag it\n").unwrap();
        let entries = ["deploy", "notes"].map(|name| Entry::new(skill(name), Layer::User));
        let catalog = Catalog::from_iter(entries);
        let recalled = [
            ("deploy", Cause::Match),
            ("notes", Cause::SeeAlso(SkillName::new("deploy").unwrap())),
        ];
        let recalled =
            recalled.map(|(name, cause)| Recalled { name: name.into(), score: 1.0, cause });
        let text = Injection::render(&catalog, &recalled, InjectionOptions::default()).text;

        assert_eq!(super::names(&text), ["deploy", "notes"]);
        assert_eq!(super::names(&text.replace('<', "&lt;")), ["deploy", "notes"]);
        assert!(super::names("- deploy: another hook's list").is_empty());
    }
}
