//! What a model is asked about a candidate, and what it may answer.

use serde::Deserialize;
use serde_json::json;
use skills_core::{model::Request, text};

use super::{Pass, candidate::Candidate};
use crate::{Feedback, Lesson, summary::shown};

/// A model's answer. It can name no action: what is done with the text is the candidate's to say.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    pub(super) decision: Decision,
    #[serde(default)]
    pub(super) name: String,
    #[serde(default)]
    pub(super) description: String,
    #[serde(default)]
    pub(super) body: String,
    /// Words of the original that feedback called wrong.
    #[serde(default)]
    pub(super) dropped: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Decision {
    Write,
    Skip,
}

impl Reply {
    /// Reads the JSON object of a reply, which models like to put in a fence or after a sentence.
    pub(super) fn parse(reply: &str) -> Result<Self, String> {
        let object = reply.find('{').zip(reply.rfind('}')).and_then(|(a, z)| reply.get(a..=z));
        serde_json::from_str(object.unwrap_or(reply))
            .map_err(|error| format!("the reply is not the JSON that was asked for: {error}"))
    }
}

pub(super) fn request(candidate: &Candidate) -> Request {
    let task = match candidate.pass {
        Pass::AntiPattern => include_str!("prompts/anti-pattern.md"),
        Pass::Merge => include_str!("prompts/merge.md"),
        Pass::Expand => include_str!("prompts/expand.md"),
        Pass::Parent => include_str!("prompts/parent.md"),
        Pass::Repetition => include_str!("prompts/repetition.md"),
        _ => include_str!("prompts/optimize.md"),
    };
    let skills = candidate.skills.iter().map(|entry| shown(entry));
    let mut data: Vec<_> = skills.chain(candidate.evidence.iter().map(told)).collect();
    data.extend(candidate.messages.iter().map(asked));
    let mut request =
        Request::new([include_str!("prompts/rules.md"), task].concat(), data.join("\n\n"));
    let string = json!({ "type": "string" });
    request.answer_schema = Some(json!({
        "type": "object",
        "properties": {
            "decision": { "type": "string", "enum": ["write", "skip"] },
            "name": string,
            "description": string,
            "body": string,
            "dropped": { "type": "array", "items": string },
        },
        "required": ["decision", "name", "description", "body", "dropped"],
        "additionalProperties": false,
    }));
    request
}

fn asked(lesson: &Lesson) -> String {
    format!("<feedback kind=\"request\">\n{}\n</feedback>", text::defuse(&lesson.text))
}

fn told(feedback: &Feedback) -> String {
    let exchange = feedback.exchange.iter();
    let before = exchange.flat_map(|e| [("The request", &e.message), ("The answer", &e.answer)]);
    let lines: String = (before.chain([("The feedback", &feedback.text)]))
        .filter(|(_, words)| !words.is_empty())
        .map(|(label, words)| format!("{label}: {}\n", text::defuse(words)))
        .collect();
    format!("<feedback id=\"{}\" kind=\"{}\">\n{lines}</feedback>", feedback.id, feedback.kind)
}
