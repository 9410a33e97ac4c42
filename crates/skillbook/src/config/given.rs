//! Settings that a program gives as data, and not in a file.

use serde_json::Value;
use skills_core::Problem;
use skills_loader::Environment;
use toml::{Table, de::DeTable};

use super::{Config, file, keys};

const PLACE: &str = "settings";
const INVALID: &str = "invalid-config";
const HELP: &str = "give the keys and values that a skillbook.toml would have";

impl Config {
    /// Adds settings that have the shape of a configuration file, as if that were read last. A
    /// relative path starts from the working directory, and a `null` is left out.
    ///
    /// ```
    /// use serde_json::json;
    /// use skillbook::{Config, Environment};
    ///
    /// let settings = json!({"recall": {"limit": 1}});
    /// let config = Config::default().with_settings(&Environment::current(), settings)?;
    /// assert_eq!(config.recall.limit, 1);
    /// # Ok::<(), skillbook::skills_core::Problem>(())
    /// ```
    pub fn with_settings(
        self,
        environment: &Environment,
        mut settings: Value,
    ) -> Result<Self, Problem> {
        remove_nulls(&mut settings);
        // As text, they meet every check that a file does.
        let text = toml::to_string(&settings).map_err(invalid)?;
        let (given, warnings) =
            file::read_text(&text, environment).map_err(|problem| at_key(problem, &text))?;

        let mut merged = Table::try_from(&self).map_err(invalid)?;
        file::merge(&mut merged, given);
        let config: Self = merged.try_into().map_err(invalid)?;

        let mut ignored = self.ignored;
        ignored.extend(warnings.into_iter().map(|warning| at_key(warning, &text)));
        Ok(Self { files: self.files, ignored, untrusted: self.untrusted, ..config })
    }
}

fn remove_nulls(value: &mut Value) {
    if let Value::Object(table) = value {
        table.retain(|_, value| !value.is_null());
        table.values_mut().for_each(remove_nulls);
    }
}

fn invalid(error: impl ToString) -> Problem {
    Problem::error(INVALID, error.to_string(), HELP).at(PLACE)
}

/// Names the key in place of its line, since nobody has seen `text`.
fn at_key(mut problem: Problem, text: &str) -> Problem {
    if problem.code == INVALID {
        problem.help = HELP.to_owned();
    }
    let line = problem.line.take();
    let written = DeTable::parse(text).map(|table| keys::written(table.get_ref()));
    let mut written = written.unwrap_or_default().into_iter();
    match written.rfind(|(offset, _)| Some(keys::line_at(text, *offset)) == line) {
        Some((_, key)) => problem.at(format!("{PLACE}.{key}")),
        None => problem.at(PLACE),
    }
}
