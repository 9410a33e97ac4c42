//! Asks a model which skills past messages needed, and what people would type to need a skill.
//!
//! Nothing in a reply is trusted. What is invalid is left out, and the rest is used.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use skills_core::{BoxError, Entry, Model, SkillKey, model::Request, secrets, text};

use crate::{Redacted, listener::telling_words};

/// How many skills the model chooses from, for each message.
pub const SHORTLIST: usize = 25;
/// The most messages to [`label`] in one call.
pub const MESSAGES_PER_CALL: usize = 20;
/// The most skills to write [`sample_prompts`] for in one call.
pub const SKILLS_PER_CALL: usize = 10;

const MAX_SKILLS_PER_MESSAGE: usize = 3;
const PROMPTS_PER_SKILL: usize = 5;
const MAX_PROMPT_CHARS: usize = 300;
const DESCRIPTION_CHARS: usize = 400;
const BODY_CHARS: usize = 1500;

/// Why a call taught nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabelError {
    /// The model could not be asked.
    #[error("the model failed: {0}")]
    Model(BoxError),
    /// It answered something else than it was asked for.
    #[error("the model's reply is not the JSON that was asked for")]
    Malformed,
}

/// A message, and the skills that it may have needed.
#[derive(Clone, Debug)]
pub struct Question<'a> {
    text: &'a Redacted,
    shortlist: Vec<Entry>,
}

impl<'a> Question<'a> {
    /// Asks which of `shortlist` were needed for `text`.
    pub fn new(text: &'a Redacted, shortlist: Vec<Entry>) -> Self {
        Self { text, shortlist }
    }

    /// The skills with these names, unless there are too many, or one was not on offer.
    fn chosen(&self, names: &[String]) -> Option<Vec<SkillKey>> {
        let mut keys = Vec::new();
        for name in names {
            let key = self.shortlist.iter().find(|entry| entry.label() == name.as_str())?.key();
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        (keys.len() <= MAX_SKILLS_PER_MESSAGE).then_some(keys)
    }
}

#[derive(Deserialize)]
struct Label {
    message: usize,
    skills: Vec<String>,
}

#[derive(Deserialize)]
struct Samples {
    skill: String,
    prompts: Vec<String>,
}

/// For each question, the skills that the model chose, or `None` if it gave no valid answer.
pub async fn label(
    model: &dyn Model,
    questions: &[Question<'_>],
) -> Result<Vec<Option<Vec<SkillKey>>>, LabelError> {
    let mut skills: Vec<&Entry> = questions.iter().flat_map(|it| &it.shortlist).collect();
    skills.sort_by_key(|entry| entry.label());
    skills.dedup_by_key(|entry| entry.key());
    let index: String = skills.into_iter().map(index_line).collect();
    let mut data = format!("<skills>\n{index}</skills>\n");
    for (number, question) in (1..).zip(questions) {
        // In no telling order, so that the model does not merely repeat what recall thinks.
        let mut names: Vec<_> = question.shortlist.iter().map(Entry::label).collect();
        names.sort();
        let names = text::escape_xml(&names.join(", "));
        let message = text::escape_xml(question.text);
        data += &format!(
            "\n<message number=\"{number}\" choices=\"{names}\">\n{message}\n</message>\n"
        );
    }

    let fields = json!({"message": {"type": "integer"}, "skills": strings()});
    let request = Request::new(include_str!("text/label.md"), data);
    let labels: Vec<Label> = ask(model, request, "labels", &fields).await?;
    let answer = |(number, question): (usize, &Question)| {
        let mut own = labels.iter().filter(|label| label.message == number);
        // Two answers to one question are none.
        let label = own.next().filter(|_| own.next().is_none())?;
        question.chosen(&label.skills)
    };
    Ok((1..).zip(questions).map(answer).collect())
}

/// For each skill, up to five messages that a person who needs it might type.
pub async fn sample_prompts(
    model: &dyn Model,
    skills: &[Entry],
) -> Result<Vec<Vec<Redacted>>, LabelError> {
    let data: Vec<String> = skills.iter().map(opening).collect();
    let fields = json!({"skill": {"type": "string"}, "prompts": strings()});
    let request = Request::new(include_str!("text/samples.md"), data.join("\n\n"));
    let samples: Vec<Samples> = ask(model, request, "samples", &fields).await?;

    let mut all = Vec::new();
    for entry in skills {
        let own = samples.iter().filter(|samples| samples.skill == entry.label());
        let mut prompts = Vec::new();
        for prompt in own.flat_map(|samples| &samples.prompts).filter(|it| is_plausible(it)) {
            let prompt = Redacted::new(prompt);
            if prompts.len() < PROMPTS_PER_SKILL && !prompts.contains(&prompt) {
                prompts.push(prompt);
            }
        }
        all.push(prompts);
    }
    Ok(all)
}

/// Asks for an object whose `key` is a list of objects with these `fields`.
async fn ask<T: DeserializeOwned>(
    model: &dyn Model,
    mut request: Request,
    key: &str,
    fields: &Value,
) -> Result<Vec<T>, LabelError> {
    let list = json!({"type": "array", "items": object_of(fields)});
    request.answer_schema = Some(object_of(&json!({key: list})));
    let reply = model.complete(&request).await.map_err(LabelError::Model)?.text;

    // Models like to put the object in a fence, or after a sentence.
    let bounds = reply.find('{').zip(reply.rfind('}'));
    let object = bounds.and_then(|(start, end)| reply.get(start..=end)).unwrap_or_default();
    let object: Value = serde_json::from_str(object).map_err(|_| LabelError::Malformed)?;
    let items = object[key].as_array().ok_or(LabelError::Malformed)?;
    Ok(items.iter().filter_map(|item| T::deserialize(item).ok()).collect())
}

fn object_of(fields: &Value) -> Value {
    let names: Vec<&String> = fields.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({"type": "object", "properties": fields, "required": names, "additionalProperties": false})
}

fn strings() -> Value {
    json!({"type": "array", "items": {"type": "string"}})
}

fn index_line(entry: &Entry) -> String {
    let line = text::one_line(&format!("{}: {}", entry.label(), entry.description()));
    format!("- {}\n", text::escape_xml(&text::shorten(&line, DESCRIPTION_CHARS)))
}

fn opening(entry: &Entry) -> String {
    let name = text::escape_xml(&entry.label());
    let description = text::shorten(entry.description(), BODY_CHARS);
    let whole = format!("{description}\n\n{}", entry.body());
    let start = text::shorten(&secrets::redact(&whole), 2 * BODY_CHARS).into_owned();
    format!("<skill name=\"{name}\">\n{}\n</skill>", text::defuse(&start))
}

/// A call by name would teach nothing, and one word would be near too many messages.
fn is_plausible(prompt: &str) -> bool {
    prompt.chars().count() <= MAX_PROMPT_CHARS
        && !prompt.trim_start().starts_with(['/', '$'])
        && telling_words(prompt).nth(1).is_some()
        && secrets::find(prompt).is_empty()
}
