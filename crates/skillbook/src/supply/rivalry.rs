//! Tries messages on the library before and after a plan, to see which would go elsewhere.

use std::{cmp::Reverse, collections::HashSet};

use skills_core::Cause;
use skills_recall::{Case, Outcome, Query, TriggerTests};
use skills_supply::{Plan, Planned};

use super::TakenMessage;
use crate::Snapshot;

/// How many known messages are tried, so that a preview stays quick in a library that is much used.
const MAX_MESSAGES: usize = 500;
/// How many of the skills nearest to a new one have their descriptions tried as messages.
const NEIGHBOURS: usize = 8;

/// A message that is known to be for a skill.
pub(super) struct Labelled {
    pub(super) skill: String,
    pub(super) text: String,
}

/// Its methods block.
pub(super) struct Rivalry<'a> {
    before: &'a Snapshot,
    after: &'a Snapshot,
    /// The trigger tests of the skills that the plan leaves alone.
    cases: Vec<Case>,
    /// Each known message that a skill of the plan would newly be recalled for, with that skill.
    strays: Vec<(String, TakenMessage)>,
}

impl<'a> Rivalry<'a> {
    pub(super) fn new(
        before: &'a Snapshot,
        after: &'a Snapshot,
        lessons: Vec<Labelled>,
        plan: &Plan,
    ) -> Self {
        let changing = plan.skills.iter().filter(|planned| planned.skill.is_some());
        let changing: HashSet<_> = changing.map(|planned| planned.name.as_str()).collect();

        let mut cases = Vec::new();
        let mut kept_prompts = Vec::new();
        for entry in before.catalog().entries() {
            let name = entry.name().as_str();
            if !changing.contains(name) {
                // `eval` reports a file that cannot be read.
                cases.extend(
                    TriggerTests::beside(entry).into_iter().flatten().flat_map(|it| it.cases),
                );
            }
            for text in &entry.notes.prompts {
                kept_prompts.push(Labelled { skill: name.to_owned(), text: text.clone() });
            }
        }
        let wanted = cases.iter().filter(|case| case.recalls);
        let tested = wanted.map(|it| Labelled { skill: it.skill.clone(), text: it.prompt.clone() });

        let mut strays = Vec::new();
        for Labelled { skill, text } in tested.chain(lessons).chain(kept_prompts).take(MAX_MESSAGES)
        {
            for taker in matches(after, &text) {
                let is_rival = changing.contains(taker.as_str()) && taker != skill;
                if is_rival && !matches(before, &text).contains(&taker) {
                    strays.push((taker, TakenMessage { from: skill.clone(), text: text.clone() }));
                }
            }
        }
        Self { before, after, cases, strays }
    }

    /// One message for each skill that would lose some to this one, the greatest loser first.
    pub(super) fn taken_by(&self, planned: &Planned) -> Vec<TakenMessage> {
        let known = self.strays.iter().filter(|(taker, _)| *taker == planned.name);
        let mut taken: Vec<_> = known.map(|(_, message)| message.clone()).collect();
        // In a new library no message is known, so what the skills say of themselves is tried too.
        for text in self.stand_ins(planned) {
            if let Some(from) = self.overtaken(&planned.name, &text) {
                taken.push(TakenMessage { from, text });
            }
        }

        // The sorts are stable, so that a real message is shown rather than a stand-in.
        taken.sort_by(|one, other| one.from.cmp(&other.from));
        let mut by_loser: Vec<_> = taken.chunk_by(|one, other| one.from == other.from).collect();
        by_loser.sort_by_key(|messages| Reverse(messages.len()));
        by_loser.into_iter().map(|messages| messages[0].clone()).collect()
    }

    /// The trigger tests of other skills that pass now, and would fail.
    pub(super) fn broken_tests(&self) -> Vec<Outcome> {
        let run =
            |snapshot: &Snapshot, case: &Case| case.judge(snapshot.why(&case.skill, &case.query()));
        let outcomes = self.cases.iter().map(|case| run(self.after, case));
        outcomes.filter(|it| !it.passed && run(self.before, &it.case).passed).collect()
    }

    /// The skill that comes first for a message now, if `taker` would come before it.
    fn overtaken(&self, taker: &str, text: &str) -> Option<String> {
        let first = matches(self.before, text).into_iter().next().filter(|it| it != taker)?;
        let mut ahead = matches(self.after, text).into_iter().take_while(|name| *name != first);
        ahead.any(|name| name == taker).then_some(first)
    }

    /// The prompts of a skill's own tests, its description, and those of its neighbours.
    fn stand_ins(&self, planned: &Planned) -> Vec<String> {
        let Some(skill) = &planned.skill else { return Vec::new() };
        let mut texts = Vec::new();
        if let Some(file) = planned.file(TriggerTests::FILE_NAME)
            && let Ok(tests) = TriggerTests::parse(file, Some(&planned.name))
        {
            texts.extend(tests.cases.into_iter().filter(|it| it.recalls).map(|it| it.prompt));
        }
        texts.push(skill.description().to_owned());
        for near in self.before.nearest(&Query::new(skill.description()).limit(NEIGHBOURS)) {
            let entry = self.before.catalog().get(&near.name);
            texts.extend(entry.map(|entry| entry.description().to_owned()));
        }
        texts
    }
}

/// The skills that recall chooses for a message, best first, without those that they link to.
fn matches(snapshot: &Snapshot, text: &str) -> Vec<String> {
    // A message that was taught keeps its skill. What is at stake is the next one like it.
    let picks = snapshot.picks(&Query::new(text).untaught()).into_iter();
    picks.filter(|pick| pick.cause == Cause::Match).map(|pick| pick.name).collect()
}
