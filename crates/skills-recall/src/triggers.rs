//! Trigger tests: prompts that should, and should not, recall a skill.

mod queries;

use serde::{Deserialize, Serialize};
use skills_core::{Problem, ResourceError, Skill, format};
use toml::Spanned;

use crate::{Explanation, Index, Query, Recaller, Verdict};

const CODE: &str = "invalid-trigger-tests";

/// The cases of one file of trigger tests.
///
/// ```
/// use skills_recall::TriggerTests;
///
/// let file = br#"
/// skill = "rollback"
/// should = ["undo the last deploy"]
/// should_not = ["deploy the new version"]
///
/// [[case]]
/// prompt = "production is down since the release"
/// tools = [
///     { name = "redeploy", reply = "v41 is live", effect = "writes" },
///     { name = "health", reply = "200 OK", effect = "checks" },
/// ]
/// "#;
/// assert_eq!(TriggerTests::parse(file, None)?.cases.len(), 3);
/// # Ok::<(), skills_core::Problem>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TriggerTests {
    /// The cases, in the file's order.
    pub cases: Vec<Case>,
}

/// One prompt, and what it should do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The skill that it is about.
    pub skill: String,
    /// What the user says.
    pub prompt: String,
    /// Whether the prompt should recall the skill.
    pub recalls: bool,
    /// The tools that a model should call, in order. Recall takes no notice of them.
    pub tools: Vec<ExpectedTool>,
    /// Its line in the file, from 1.
    pub line: usize,
}

/// A tool that a model following the skill should call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExpectedTool {
    /// Its name.
    pub name: String,
    /// What the model is told of it.
    #[serde(default)]
    pub description: String,
    /// What its stub answers.
    #[serde(default)]
    pub reply: String,
    /// What the real tool would do.
    #[serde(default)]
    pub effect: Effect,
}

/// What calling a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// It only looks something up.
    #[default]
    Reads,
    /// It changes something.
    Writes,
    /// It verifies a change.
    Checks,
}

/// How a [`Case`] went.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The case.
    #[serde(flatten)]
    pub case: Case,
    /// Whether recall did as the case says. A case about an unknown skill always fails.
    pub passed: bool,
    /// Why the skill was or was not recalled.
    pub why: Explanation,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    skill: Option<String>,
    #[serde(default)]
    should: Vec<Spanned<String>>,
    #[serde(default)]
    should_not: Vec<Spanned<String>>,
    #[serde(default)]
    case: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    skill: Option<String>,
    prompt: Spanned<String>,
    recalls: Option<bool>,
    #[serde(default)]
    tools: Vec<ExpectedTool>,
}

impl TriggerTests {
    /// What the file is called when it lies beside a `SKILL.md`.
    pub const FILE_NAME: &str = "triggers.toml";

    /// The text of a first file for a new skill, in which `prompt` should recall it.
    pub fn starter(prompt: &str) -> String {
        let prompt = toml::Value::from(prompt).to_string();
        include_str!("triggers/starter.toml").replace("\"{prompt}\"", &prompt)
    }

    /// Reads a file, of TOML or of the form `[{"query": "…", "should_trigger": true}]`. Cases that
    /// name no skill, in a file that names none, are about `skill`.
    ///
    /// The problem has a line but no path, which only the caller knows.
    pub fn parse(bytes: &[u8], skill: Option<&str>) -> Result<Self, Problem> {
        let (text, is_lossy) = format::decode(bytes);
        if is_lossy {
            return Err(Problem::error(CODE, "the file is not UTF-8", "save it as UTF-8"));
        }
        let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
        let file =
            if queries::is_list(&text) { File::from_json(&text)? } else { File::from_toml(&text)? };

        let plain = |recalls| {
            move |prompt| Table { skill: None, prompt, recalls: Some(recalls), tools: Vec::new() }
        };
        let mut tables = file.case;
        tables.extend(file.should.into_iter().map(plain(true)));
        tables.extend(file.should_not.into_iter().map(plain(false)));
        tables.sort_by_key(|table| table.prompt.span().start);
        if tables.is_empty() {
            let help = "add prompts under `should` or `should_not`, or in JSON as `query`";
            return Err(Problem::error(CODE, "the file has no cases", help));
        }
        let skill = file.skill.as_deref().or(skill);
        let cases = tables.into_iter().map(|table| {
            let line = line_at(table.prompt.span().start);
            table.into_case(skill, line).map_err(|problem| problem.on_line(line))
        });
        Ok(Self { cases: cases.collect::<Result<_, _>>()? })
    }

    /// The tests in the skill's own folder, if it has any. This may block.
    pub fn beside(skill: &Skill) -> Result<Option<Self>, Problem> {
        let tests = match skill.resource(Self::FILE_NAME) {
            Ok(bytes) => Self::parse(&bytes, Some(skill.name())).map(Some),
            Err(ResourceError::NotFound(_)) => Ok(None),
            Err(error) => Err(Problem::error(CODE, error.to_string(), "make it a readable file")),
        };
        let own_file = || std::path::Path::new(skill.name().as_str()).join("SKILL.md");
        let path = skill.path().map_or_else(own_file, ToOwned::to_owned);
        tests.map_err(|problem| problem.at(path.with_file_name(Self::FILE_NAME)))
    }
}

impl File {
    fn from_toml(text: &str) -> Result<Self, Problem> {
        toml::from_str(text).map_err(|error| {
            let help = "write TOML, such as `should = [\"a prompt\"]` and `should_not = [...]`";
            let offset = error.span().map_or(0, |span| span.start);
            Problem::error(CODE, error.message(), help).within(text, offset)
        })
    }

    fn from_json(text: &str) -> Result<Self, Problem> {
        let mut file = Self::default();
        for (offset, item) in queries::parse(text)? {
            file.case.push(Table {
                skill: item.skill,
                prompt: Spanned::new(offset..offset, item.query),
                recalls: Some(item.should_trigger),
                tools: Vec::new(),
            });
        }
        Ok(file)
    }
}

impl Table {
    fn into_case(self, skill: Option<&str>, line: usize) -> Result<Case, Problem> {
        let Some(skill) = self.skill.or(skill.map(str::to_owned)) else {
            let help = "put the file in the skill's folder, give `--skill NAME`, or in TOML write \
                `skill = \"its-name\"` at the top";
            return Err(Problem::error(CODE, "the case names no skill", help));
        };
        let prompt = self.prompt.into_inner();
        if prompt.trim().is_empty() {
            return Err(Problem::error(CODE, "the prompt is empty", "write what a user would say"));
        }
        Ok(Case { skill, prompt, recalls: self.recalls.unwrap_or(true), tools: self.tools, line })
    }
}

impl Case {
    /// The query that tries the case, to which a caller may add a [similarity](Query::similarity).
    /// A lesson or a kept prompt that is this very prompt takes no part in it.
    pub fn query(&self) -> Query<'_> {
        let mut query = Query::new(&self.prompt).with_always_on();
        query.is_test = true;
        query
    }

    /// Judges what [`Index::why`] said of the case's skill and [query](Self::query).
    pub fn judge(&self, why: Explanation) -> Outcome {
        let is_known = !matches!(why.verdict, Verdict::Unknown { .. });
        Outcome { case: self.clone(), passed: is_known && why.is_recalled() == self.recalls, why }
    }
}

impl Recaller {
    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }
}

impl Index {
    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }
}
