//! The rules of the Agent Skills specification, and of `skills-ref`, its reference validator.
//!
//! They come on top of the problems that [`Skill::parse`](crate::Skill::parse) reports.
//!
//! ```
//! use skills_core::spec;
//!
//! let old = b"---\nname: deploy\ndescription: Use when shipping\nversion: 1\n---\nTag it.";
//! assert_eq!(spec::check("deploy", old)[0].code, "spec-key");
//!
//! // A change is not to blame for what was there before.
//! let new = b"---\nname: deploy\ndescription: Use when releasing\nversion: 2\n---\nTag it.";
//! assert!(spec::check_change("deploy", Some(old), new).is_empty());
//! ```

mod syntax;

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::{Problem, SkillName, format};

const KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "allowed-tools", "metadata"];
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;

/// What keeps the `SKILL.md` of the folder `name` from meeting the specification.
pub fn check(name: &str, bytes: &[u8]) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let mut unknown_keys = Vec::new();
    for fault in faults(name, bytes) {
        match fault.rule {
            Rule::UnknownKey(key) => unknown_keys.push((key, fault.problem.line)),
            // Every nested value of `metadata` has the same remedy.
            _ if problems.contains(&fault.problem) => {}
            _ => problems.push(fault.problem),
        }
    }
    if let Some((_, line)) = unknown_keys.first() {
        let keys: Vec<_> = unknown_keys.iter().map(|(key, _)| key.as_str()).collect();
        problems.push(Problem { line: *line, ..unknown_key(&keys.join("`, `")) });
    }
    problems
}

/// The faults that a skill gains by going from `old` to `new`, with one for each unknown key.
#[doc(hidden)]
pub fn check_change(name: &str, old: Option<&[u8]>, new: &[u8]) -> Vec<Problem> {
    let mut known = Vec::new();
    if let Some(old) = old {
        // The folder is named already, and no text can mend that.
        known.push(Rule::NameForm);
        known.extend(faults(name, old).into_iter().map(|fault| fault.rule));
    }
    let gained = faults(name, new).into_iter().filter(|fault| !known.contains(&fault.rule));
    gained.map(|fault| fault.problem).collect()
}

struct Fault {
    rule: Rule,
    problem: Problem,
}

/// What was broken, in a form that stays the same while the text around it is edited.
#[derive(PartialEq)]
enum Rule {
    HasFrontmatter,
    Opening,
    Syntax(&'static str),
    HasName,
    NameIsFolders(String),
    NameForm,
    HasDescription,
    DescriptionLength,
    UnknownKey(String),
    Value(String),
}

/// A file's frontmatter, as text and parsed.
struct Head<'a> {
    text: &'a str,
    fields: Map<String, Value>,
}

fn faults(name: &str, bytes: &[u8]) -> Vec<Fault> {
    let (text, _) = format::decode(bytes);
    let Ok(Some(Value::Object(fields))) = format::frontmatter(&text) else {
        let help = "start the file with `name` and `description` between lines of `---`";
        let problem = Problem::error("spec-frontmatter", "the file has no frontmatter", help);
        return vec![Fault { rule: Rule::HasFrontmatter, problem: problem.on_line(1) }];
    };
    let mut faults = Vec::new();
    if !bytes.starts_with(b"---") || bytes.starts_with(b"----") {
        let message = "the file does not start with `---`";
        let help = "remove what stands above it, and save as UTF-8 without a byte order mark";
        let problem = Problem::error("spec-frontmatter", message, help);
        faults.push(Fault { rule: Rule::Opening, problem: problem.on_line(1) });
    }
    for (line, refusal) in syntax::refusals(&text) {
        let message = format!("the reference validator refuses {}", refusal.what);
        let problem = Problem::error("spec-yaml", message, refusal.help);
        faults.push(Fault { rule: Rule::Syntax(refusal.what), problem: problem.on_line(line) });
    }
    let head = Head { text: &text, fields };
    faults.extend(head.name(name));
    faults.extend(head.description());
    for (key, value) in &head.fields {
        faults.extend(head.optional(key, value));
    }
    faults
}

impl Head<'_> {
    fn name(&self, folder: &str) -> Option<Fault> {
        let name = self.scalar("name").unwrap_or_default();
        let name = name.trim();
        let (rule, message, help) = if name.is_empty() {
            let message = "the frontmatter has no `name`".to_owned();
            (Rule::HasName, message, format!("add `name: {folder}`"))
        } else if !name.nfkc().eq(folder.nfkc()) {
            let message = format!("the name is `{name}`, but the folder is `{folder}`");
            (Rule::NameIsFolders(name.to_owned()), message, "make them the same".to_owned())
        } else if SkillName::portable(name).is_err() {
            let message = format!("the specification does not allow the name `{name}`");
            let help =
                "use up to 64 lowercase letters and digits, with single hyphens between words";
            (Rule::NameForm, message, help.to_owned())
        } else {
            return None;
        };
        Some(self.fault("name", rule, Problem::error("spec-name", message, help)))
    }

    fn description(&self) -> Option<Fault> {
        let text = self.scalar("description").unwrap_or_default();
        let length = text.chars().count();
        let (rule, message) = if text.trim().is_empty() {
            (Rule::HasDescription, "`description` is missing, empty or not text".to_owned())
        } else if length > MAX_DESCRIPTION_CHARS {
            (Rule::DescriptionLength, format!("the description has {length} characters"))
        } else {
            return None;
        };
        let problem = Problem::error("spec-description", message, "write 1 to 1,024 characters");
        Some(self.fault("description", rule, problem))
    }

    fn optional(&self, key: &str, value: &Value) -> Vec<Fault> {
        if !KEYS.contains(&key) {
            return vec![self.fault(key, Rule::UnknownKey(key.to_owned()), unknown_key(key))];
        }
        let wrong = |subject: &str, form: &str| {
            let message = format!("the specification does not allow this value of `{key}`");
            let problem = Problem::error("spec-value", message, format!("write it as {form}"));
            self.fault(key, Rule::Value(subject.to_owned()), problem)
        };
        let mapping = "a mapping of text to text; JSON in quotes is text";
        let length = self.scalar(key).unwrap_or_default().chars().count();
        match (key, value) {
            ("license", _) if is_nested(value) => vec![wrong(key, "text")],
            ("allowed-tools", _) if is_nested(value) => {
                vec![wrong(key, "one text, with spaces between the tools")]
            }
            ("compatibility", _) if !(1..=MAX_COMPATIBILITY_CHARS).contains(&length) => {
                vec![wrong(key, "text of 1 to 500 characters")]
            }
            ("metadata", Value::Null) => Vec::new(),
            ("metadata", Value::Object(entries)) => {
                let nested = entries.iter().filter(|(_, value)| is_nested(value));
                nested.map(|(inner, _)| wrong(&format!("{key}.{inner}"), mapping)).collect()
            }
            ("metadata", _) => vec![wrong(key, mapping)],
            _ => Vec::new(),
        }
    }

    /// The reference validator reads every scalar as text, so `null` and `1e3` are words to it.
    fn scalar(&self, key: &str) -> Option<String> {
        match self.fields.get(key)? {
            Value::String(text) => Some(text.clone()),
            Value::Array(_) | Value::Object(_) => None,
            typed => {
                let line = self.text.lines().nth(format::line_of_key(self.text, key)? - 1)?;
                let (_, rest) = line.split_once(':')?;
                let written = rest.split(" #").next().unwrap_or(rest).trim();
                let is_on_next_line = written.is_empty() && !typed.is_null();
                Some(if is_on_next_line { typed.to_string() } else { written.to_owned() })
            }
        }
    }

    fn fault(&self, key: &str, rule: Rule, problem: Problem) -> Fault {
        let line = format::line_of_key(self.text, key);
        Fault { rule, problem: Problem { line, ..problem } }
    }
}

fn unknown_key(key: &str) -> Problem {
    let message = format!("the specification has no key `{key}`");
    Problem::error("spec-key", message, "move it under `metadata`, as text")
}

fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}
