//! A session's whole system prompt.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use skills_core::{Catalog, SkillName, text::tokens};

use crate::{
    AlwaysOn, Index, IndexOptions, Machine, index,
    section::{inert, wrap},
};

const PROJECT_TAG: &str = "project_instructions";

/// How many tokens a [`Prompt`] may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// This many for the always-on bodies and the index, however long the other parts are.
    Skills(usize),
    /// This many in all. Skills get what the other parts leave.
    ///
    /// The role and the project's instructions are never cut, so they alone can exceed it.
    Total(usize),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Skills(4000)
    }
}

/// What a [`Prompt`] is made of, besides skills.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PromptOptions {
    /// The host's own opening: who the agent is.
    pub role: Option<String>,
    /// Where and when the agent runs.
    pub machine: Option<Machine>,
    /// The texts of the project's `AGENTS.md` files, the one that should win last.
    pub instructions: Vec<String>,
    /// How the index is written.
    pub index: IndexOptions,
    /// How long it may be.
    pub budget: Budget,
}

/// A system prompt: role, environment, always-on bodies, skill index, project instructions.
///
/// Its JSON form is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Prompt {
    /// The text. The same catalog and options give the same bytes.
    pub text: String,
    /// Its estimated length.
    pub tokens: usize,
    /// The skills that it does not name, for want of room.
    pub omitted: Vec<SkillName>,
    /// The skills that it names without a summary.
    pub name_only: Vec<SkillName>,
    /// The always-on skills whose bodies it holds.
    pub always_on: Vec<SkillName>,
    /// The always-on skills whose bodies did not fit. They come first for a place in the index.
    pub demoted: Vec<SkillName>,
}

impl Prompt {
    /// Renders the prompt for `catalog`.
    pub fn render(catalog: &Catalog, options: &PromptOptions) -> Self {
        let role = options.role.as_ref().map(|role| format!("{}\n", role.trim()));
        let role = role.unwrap_or_default();
        let instructions = project_instructions(&options.instructions);
        let mut machine = options.machine.as_ref().map(Machine::render).unwrap_or_default();

        let mut listed: Vec<_> = index::listed(catalog).collect();
        let for_index = Index::least_tokens(&listed, &options.index);
        // A token is kept back for the blank line after each of the first four parts.
        let room = match options.budget {
            Budget::Skills(room) => room.saturating_sub(1),
            Budget::Total(total) => {
                let room = total.saturating_sub(tokens(&role) + tokens(&instructions) + 4);
                if room < tokens(&machine) + for_index {
                    machine.clear();
                }
                room - tokens(&machine)
            }
        };

        let always = AlwaysOn::render(catalog, room.saturating_sub(for_index));
        let included: HashSet<_> = always.included.iter().map(|entry| entry.name()).collect();
        listed.retain(|entry| !included.contains(entry.name()));
        let index = Index::of(listed, &options.index, room - tokens(&always.text));

        let parts = [role, machine, always.text, index.text, instructions];
        let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        Self {
            tokens: tokens(&text),
            text,
            omitted: index.omitted,
            name_only: index.name_only,
            always_on: always.included.iter().map(|entry| entry.name().clone()).collect(),
            demoted: always.left_out.iter().map(|entry| entry.name().clone()).collect(),
        }
    }
}

/// The section for a project's `AGENTS.md` texts, or nothing if they are blank.
pub fn project_instructions(texts: &[String]) -> String {
    let texts = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    let texts: String = texts.map(|text| format!("\n{}\n", inert(text, &[PROJECT_TAG]))).collect();
    if texts.is_empty() {
        return texts;
    }
    wrap(PROJECT_TAG, &format!("{}{texts}", include_str!("text/project.md")))
}
