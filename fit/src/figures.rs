//! Scores replayed sessions against their labels. `docs/fitting.md` defines the figures.

use std::{collections::BTreeMap, fmt};

use foldhash::HashMap;
use serde_json::json;

use crate::{
    replay::{Teaching, Turn, Way},
    set::{Label, Set},
};

/// A line of figures for each set's name, way and least chance.
#[derive(Default)]
pub(crate) struct Report {
    lines: Vec<(String, Figures)>,
    dump: String,
}

#[derive(Default)]
struct Figures {
    messages: usize,
    /// For each group of equivalent skills, whether each need of it was met.
    needs: BTreeMap<String, Vec<bool>>,
    given: usize,
    wrong: usize,
    characters: usize,
    /// Messages with no relevant or acceptable skill, and how many of them got nothing.
    idle: usize,
    quiet: usize,
}

impl Report {
    pub(crate) fn add(&mut self, set: &Set, way: Way, least: f32, sessions: &[Vec<Turn>]) {
        let by = if way.is_semantic { "meaning" } else { "words" };
        let taught = if way.teaching == Teaching::Nothing { "no" } else { "yes" };
        let title = format!("{:<20}{by:<9}{taught:<7}{least:>5.2}", set.name);
        let known = self.lines.iter().position(|(other, _)| *other == title);
        let line = known.unwrap_or_else(|| {
            self.lines.push((title, Figures::default()));
            self.lines.len() - 1
        });
        for session in sessions {
            self.lines[line].1.add(set, session);
        }
        for Turn { message, picks, .. } in sessions.iter().flatten() {
            let line = json!({
                "set": set.name, "by": by, "taught": taught, "least": least.to_string(),
                "session": message.session, "text": message.text, "given": picks,
                "relevant": message.relevant, "acceptable": message.acceptable,
            });
            self.dump += &format!("{line}\n");
        }
    }

    /// Each turn of each replay, as JSON lines.
    pub(crate) fn dump(&self) -> &str {
        &self.dump
    }
}

impl Figures {
    fn add(&mut self, set: &Set, session: &[Turn]) {
        // For each group of equivalents, the first of them that the session was given.
        let mut held: HashMap<&str, &str> = HashMap::default();
        for Turn { message, picks, characters } in session {
            self.messages += 1;
            self.characters += characters;
            for pick in picks {
                let is_second =
                    *held.entry(set.group_of(&pick.name)).or_insert(&pick.name) != pick.name;
                self.given += 1;
                self.wrong +=
                    usize::from(is_second || set.label(message, &pick.name) == Label::Wrong);
            }
            if let Some(first) = message.relevant.first() {
                let is_met =
                    message.relevant.iter().any(|skill| held.contains_key(set.group_of(skill)));
                self.needs.entry(set.group_of(first).to_owned()).or_default().push(is_met);
            } else if message.acceptable.is_empty() {
                self.idle += 1;
                self.quiet += usize::from(picks.is_empty());
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<20}{:<9}{:<7}least", "set", "by", "taught")?;
        writeln!(f, "  found breadth wrong/100 given/100 characters  quiet")?;
        for (title, figures) in &self.lines {
            writeln!(f, "{title}{figures}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |part: usize, whole: usize| part as f32 / whole.max(1) as f32;
        let met =
            |needs: &[bool]| share(needs.iter().filter(|is_met| **is_met).count(), needs.len());
        let found = met(&self.needs.values().flatten().copied().collect::<Vec<_>>());
        let by_group = self.needs.values().fold(0.0, |sum, needs| sum + met(needs));
        let breadth = by_group / self.needs.len().max(1) as f32;
        let wrong = 100.0 * share(self.wrong, self.messages);
        let given = 100.0 * share(self.given, self.messages);
        let characters = share(self.characters, self.messages);
        let quiet = share(self.quiet, self.idle);
        write!(
            f,
            "{found:>7.3}{breadth:>8.3}{wrong:>10.1}{given:>10.1}{characters:>11.0}{quiet:>7.3}"
        )
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::from_value;
    use skills_core::Skill;
    use skills_recall::fitting::Fitted;

    use super::*;
    use crate::replay::Teachers;

    #[test]
    fn a_need_is_met_by_an_earlier_gift_and_an_unlabelled_gift_is_wrong() -> anyhow::Result<()> {
        let skills = ["one", "two", "three"].map(|name| Skill::from_text(name, "Do it."));
        let skills =
            skills.into_iter().map(|skill| skill.map(Arc::new)).collect::<Result<_, _>>()?;
        let messages = from_value(json!([
            {"session": "s", "text": "/one", "acceptable": ["one"]},
            {"session": "s", "text": "yes", "relevant": ["one"]},
            {"session": "s", "text": "yes", "relevant": ["one"]},
            {"session": "s", "text": "/two", "relevant": ["three"]},
            {"session": "s", "text": "thanks"},
        ]))?;
        let set = Set::new("sample".to_owned(), skills, messages)?;
        let way = Way { teaching: Teaching::Nothing, is_semantic: false };
        let mut figures = Figures::default();
        figures.add(&set, &Teachers::new(&set, way, &[Fitted::shipped()]).replay(0.5)[0]);

        let line = figures.to_string();
        let cells: Vec<_> = line.split_whitespace().collect();
        assert_eq!(
            [&cells[..4], &cells[5..]].concat(),
            ["0.667", "0.500", "20.0", "40.0", "1.000"]
        );
        Ok(())
    }
}
