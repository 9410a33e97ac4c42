//! What the commands that change the library print.

use anyhow::bail;
use serde::Serialize;
use serde_json::{Value, json};
use skillbook::skills_registry::{self, Action, Logged};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    following, output,
};

/// A change or a proposal as JSON. Scripts rely on `id`, `skill`, `origin`, `at` and `reason`.
#[derive(Serialize)]
pub(super) struct Listed<'a, T> {
    /// The first of its `skills`. A change to an agent or a group has none.
    skill: Option<&'a String>,
    #[serde(flatten)]
    rest: &'a T,
}

impl<'a, T> Listed<'a, T> {
    pub(super) fn new(change: &'a Logged, rest: &'a T) -> Self {
        Self { skill: change.skills.first(), rest }
    }
}

pub(super) async fn perform(app: &App, action: Action) -> Outcome {
    let book = app.open().await?;
    let outcome = book.changes().perform(&app.speaker(), action).await?;
    following::written_skills(&book).await;
    report(app, &outcome)
}

pub(super) fn report(app: &App, outcome: &skills_registry::Outcome) -> Outcome {
    report_with(app, outcome, json!({}))
}

/// The JSON document gets the keys of `more` as well.
pub(super) fn report_with(app: &App, outcome: &skills_registry::Outcome, more: Value) -> Outcome {
    let (id, summary) = match outcome {
        skills_registry::Outcome::Applied { id, summary } => (Some(id), summary.as_str()),
        skills_registry::Outcome::Unchanged => (None, "nothing to change"),
        other => bail!("the change was not applied: {other:?}"),
    };
    let mut document = json!({"ok": true, "change": id, "summary": summary});
    for (key, value) in more.as_object().into_iter().flatten() {
        document[key] = value.clone();
    }
    match id {
        _ if app.json => output::json(&document),
        Some(id) => output::text(&format!("Change {id}: {summary}.")),
        None => output::text("Nothing changed: it was already so."),
    }?;
    Ok(Answer::Yes)
}
