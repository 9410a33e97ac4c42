//! Plays one case out, with stubs for tools and a user who says yes.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use serde_json::{Map, Value};
use skills_context::Prompt;
use skills_core::{
    Entry, Model, SkillKey, Speaker, async_trait,
    model::ToolCall,
    tool::{Access, Effect, Reply, Spec},
};
use skills_recall::{Case, ExpectedTool};
use skills_tools::Toolbox;

use super::rates::{Run, Seen, asks};
use crate::{
    Result, Skillbook, Snapshot, Turn,
    conversation::{Tools, Transcript},
    registry::Asker,
    tools::ToolRun,
};

/// The user says yes at most this often in one run.
const MAX_YESES: usize = 3;
const YES: &str = include_str!("yes.md");
const NOT_NOW: &str = include_str!("not_now.md");

/// What all runs share.
pub(super) struct Stage<'a> {
    pub(super) book: &'a Skillbook,
    pub(super) snapshot: &'a Snapshot,
    pub(super) prompt: Prompt,
    pub(super) model: Arc<dyn Model>,
    pub(super) speaker: &'a Speaker,
}

/// What recall adds to a case's prompt, which is the same in every run.
#[derive(Default)]
pub(super) struct Opening {
    turn: Turn,
    /// The skills whose bodies it holds.
    whole: Vec<SkillKey>,
}

impl Stage<'_> {
    pub(super) async fn opening(&self, case: &Case, with_recall: bool) -> Result<Opening> {
        if !with_recall {
            return Ok(Opening::default());
        }
        let (turn, events) = self.book.first_turn(self.snapshot, &case.prompt).await?;
        let whole = events.iter().filter_map(|event| event.whole_skill().cloned()).collect();
        Ok(Opening { turn, whole })
    }

    pub(super) async fn run(&self, case: &Case, skill: &Entry, opening: &Opening) -> Result<Run> {
        let name = skill.name();
        let prompt = &self.prompt;
        let is_indexed =
            skill.is_visible() && !skill.is_anti_pattern() && !prompt.omitted.contains(name);
        let mut seen = Seen {
            is_named: is_indexed || opening.turn.skills.iter().any(|given| name == &**given),
            is_always_on: prompt.always_on.contains(name),
            is_injected: opening.whole.contains(&skill.key()),
            answers: Vec::new(),
        };

        let stubs = Stubs { stage: self, expected: &case.tools, times_called: Mutex::default() };
        let mut transcript = Transcript::new(self.model.clone());
        transcript.attach(&opening.turn.context);
        for message in [case.prompt.as_str()].into_iter().chain([YES; MAX_YESES]) {
            let answer = transcript.ask(&prompt.text, "", message, &stubs).await?;
            let is_question = asks(&answer);
            seen.answers.push(answer);
            if !is_question || seen.has_called_in_order(&case.tools) {
                break;
            }
        }
        Ok(seen.judge(case, skill))
    }
}

/// The case's tools, beside all those that a real conversation would be offered.
struct Stubs<'a> {
    stage: &'a Stage<'a>,
    expected: &'a [ExpectedTool],
    times_called: Mutex<HashMap<String, usize>>,
}

impl Stubs<'_> {
    /// A tool that is listed several times gives its replies in turn, and then repeats the last.
    fn reply(&self, name: &str) -> Option<Reply> {
        let mut times_called = self.times_called.lock().unwrap_or_else(PoisonError::into_inner);
        let times = times_called.entry(name.to_owned()).or_default();
        *times += 1;
        let tool = self.expected.iter().filter(|tool| tool.name == name).take(*times).last()?;
        Some(Reply::ok(if tool.reply.is_empty() { "ok" } else { &tool.reply }))
    }
}

#[async_trait]
impl Tools for Stubs<'_> {
    fn specs(&self) -> Vec<Spec> {
        let mut specs = self.stage.book.toolbox(&Asker::default()).specs(self.stage.speaker);
        let stub = |ExpectedTool { name, description, .. }: &ExpectedTool| {
            Spec::new::<Map<String, Value>>(name, description, Effect::Reads, Access::Everyone)
        };
        // By name, or their order would give the answer away.
        let mut stubs: Vec<_> = self.expected.iter().map(stub).collect();
        stubs.sort_by(|a, b| a.name.cmp(&b.name));
        stubs.dedup_by(|a, b| a.name == b.name);
        stubs.retain(|stub| specs.iter().all(|own| own.name != stub.name));
        specs.extend(stubs);
        specs
    }

    async fn run(&self, call: &ToolCall) -> Result<Reply> {
        let Stage { book, snapshot, speaker, .. } = self.stage;
        let reading = Toolbox::new(book.config().tools.profile, []);
        if reading.specs(speaker).iter().all(|spec| spec.name != call.name) {
            return Ok(self
                .reply(&call.name)
                .unwrap_or_else(|| Reply::refused(NOT_NOW.trim_end())));
        }
        let mut run = ToolRun::new(book, speaker, snapshot.catalog());
        run.ranker = Some(Arc::new(Snapshot::clone(snapshot)));
        run.run(&reading, &call.name, call.arguments.clone()).await
    }
}
