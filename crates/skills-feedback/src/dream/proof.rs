//! Checks a model's text against what it was made from.

use std::collections::HashSet;

use skills_core::{overlap::words, secrets};

use super::{
    Pass,
    candidate::Candidate,
    facts::{Fact, Reading, bare, forbids, spaced},
    lessons,
    question::Reply,
};
use crate::{Feedback, terms::Terms};

/// The share of a rule's terms that one sentence must have to restate it.
const RESTATED: f32 = 0.7;
/// So many words in a row are a quotation.
const QUOTED_WORDS: usize = 10;
/// The share of an original's terms below which a text is no rewrite of it.
const SUBSTANCE: f32 = 0.3;

/// `Err` says what the reply loses, invents or gives away.
pub(super) fn check(candidate: &Candidate, reply: &Reply) -> Result<(), String> {
    let text = format!("{}\n\n{}", reply.description, reply.body);
    let originals: Vec<_> = (candidate.skills.iter())
        .map(|skill| {
            format!("{}\n\n{}", skill.description(), lessons::without_source_line(skill.body()))
        })
        .collect();
    let new = Reading::of(&text);

    if !secrets::find(&text).is_empty()
        || (text.contains("[redacted]") && !originals.concat().contains("[redacted]"))
    {
        return Err("it holds a credential, or the place of one".into());
    }
    if candidate.pass != Pass::Parent {
        let complaints: Vec<_> = candidate.evidence.iter().filter(|f| f.is_complaint()).collect();
        let rewrite = Rewrite::new(&new, &reply.dropped, &complaints);
        let facts = originals.iter().flat_map(|original| Reading::of(original).facts);
        refuse("it loses", facts.filter(|fact| !rewrite.accounts_for(fact)))?;
        let terms = Terms::of(&text);
        if originals.iter().any(|original| Terms::of(original).share_in(&terms) < SUBSTANCE) {
            return Err("it leaves out most of what the original says".into());
        }
    }
    let sources = sources(candidate, &reply.name);
    let is_invented = |fact: &Fact| matches!(fact, Fact::Literal(literal) if literal.split(' ').any(|word| !holds(&sources, &bare(word).to_lowercase())));
    refuse("it invents", new.facts.iter().filter(|fact| is_invented(fact)).cloned())?;
    for feedback in &candidate.evidence {
        let asked = feedback.exchange.iter().map(|exchange| &exchange.message);
        if asked.chain([&feedback.text]).any(|said| quotes(&new, said, QUOTED_WORDS, &originals)) {
            return Err(format!("it quotes feedback #{}", feedback.id));
        }
    }
    for lesson in &candidate.messages {
        // A short message must not be there whole.
        let length = words(&lesson.text).filter(|word| !word.is_empty()).count();
        if quotes(&new, &lesson.text, length.clamp(1, QUOTED_WORDS), &originals) {
            return Err(format!("it quotes lesson {}", lesson.id()));
        }
    }
    Ok(())
}

fn refuse(fault: &str, facts: impl Iterator<Item = Fact>) -> Result<(), String> {
    let mut seen = HashSet::new();
    let all: Vec<_> =
        facts.map(|fact| fact.to_string()).filter(|fact| seen.insert(fact.clone())).collect();
    match all.len() {
        0 => Ok(()),
        1..=3 => Err(format!("{fault} {}", all.join(", "))),
        count => Err(format!("{fault} {} and {} more", all[..3].join(", "), count - 3)),
    }
}

struct Rewrite<'a> {
    statements: &'a [String],
    whole: String,
    terms: Vec<Terms>,
    /// What the model says was called wrong, as far as a complaint really has those words.
    called_wrong: Vec<String>,
}

impl<'a> Rewrite<'a> {
    fn new(new: &'a Reading, dropped: &[String], complaints: &[&Feedback]) -> Self {
        let claimed = dropped.iter().map(|phrase| spaced(phrase.trim_matches('`')).to_lowercase());
        let is_founded = |phrase: &String| {
            !phrase.is_empty() && complaints.iter().any(|f| holds(&f.text.to_lowercase(), phrase))
        };
        Self {
            statements: &new.statements,
            whole: new.statements.join("\n"),
            terms: new.statements.iter().map(|statement| Terms::of(statement)).collect(),
            called_wrong: claimed.filter(is_founded).collect(),
        }
    }

    fn accounts_for(&self, fact: &Fact) -> bool {
        let is_kept = match fact {
            Fact::Literal(literal) => holds(&self.whole, literal),
            Fact::Rule(rule) => self.restates(rule),
        };
        is_kept || self.called_wrong.iter().any(|phrase| self.is_excused(fact, phrase))
    }

    fn restates(&self, rule: &str) -> bool {
        let wanted = Terms::of(rule);
        self.statements.iter().zip(&self.terms).any(|(statement, terms)| {
            statement == rule
                || (wanted.share_in(terms) >= RESTATED && forbids(rule) == forbids(statement))
        })
    }

    /// A complaint about one flag excuses the loss of that flag, and not of its whole command.
    fn is_excused(&self, fact: &Fact, phrase: &str) -> bool {
        let lower = fact.text().to_lowercase();
        let rest = lower.replace(phrase, " ");
        let keeps_rest = |statement: &String| {
            let statement = statement.to_lowercase();
            rest.split_whitespace().all(|word| holds(&statement, bare(word)))
        };
        holds(&lower, phrase)
            && match fact {
                Fact::Literal(_) => self.statements.iter().any(keeps_rest),
                Fact::Rule(_) => Terms::of(phrase).len() > 0,
            }
    }
}

/// Whether `part` is in `text` other than as a piece of a longer word or path.
fn holds(text: &str, part: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let is_apart = |at: usize| {
        let before = &text[..at];
        let after = &text[at + part.len()..];
        let goes_on = after.strip_prefix(['.', '/']).unwrap_or(after).starts_with(joins);
        let is_inside = part.starts_with(joins) && before.ends_with(joins);
        !(is_inside || (part.ends_with(joins) && goes_on))
    };
    !part.contains(char::is_alphanumeric) || text.match_indices(part).any(|(at, _)| is_apart(at))
}

/// All that the model was shown, in lower case.
fn sources(candidate: &Candidate, name: &str) -> String {
    let skills = candidate.skills.iter().flat_map(|skill| [skill.name().as_str(), skill.text()]);
    let feedback = candidate.evidence.iter().flat_map(|feedback| {
        let exchange =
            feedback.exchange.iter().flat_map(|e| [e.message.as_str(), e.answer.as_str()]);
        exchange.chain([feedback.text.as_str()])
    });
    let messages = candidate.messages.iter().map(|lesson| lesson.text.as_str());
    // Markdown's escapes are in a skill's text, but not in what is read from it.
    let read = candidate.skills.iter().flat_map(|skill| Reading::of(skill.body()).statements);
    let all = skills.chain(feedback).chain(messages).chain([name]).map(str::to_owned).chain(read);
    all.collect::<Vec<_>>().join("\n").to_lowercase()
}

/// Whether the text has `length` of someone's words in a row. A command is no quotation.
fn quotes(new: &Reading, said: &str, length: usize, originals: &[String]) -> bool {
    let plain = |text: &str| {
        words(text).filter(|w| !w.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
    };
    let literals = new.facts.iter().filter(|fact| matches!(fact, Fact::Literal(_)));
    let text = plain(&new.statements.join(" "));
    let known = plain(&originals.join(" "));
    let literals: Vec<_> = literals.map(Fact::text).collect();
    let said = plain(&literals.iter().fold(said.to_owned(), |said, l| said.replace(l, " code ")));
    let said: Vec<_> = said.split(' ').collect();
    let mut runs = said.windows(length);
    runs.any(|run| text.contains(&run.join(" ")) && !known.contains(&run.join(" ")))
}
