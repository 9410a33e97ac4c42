//! `skillbook log`

use anyhow::ensure;
use serde_json::{Value, json};
use skills_core::journal::{GivenSkill, TurnRecord};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Log {
    /// Only the turns of this conversation
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The most turns to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 100)]
    limit: usize,
}

impl Log {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        ensure!(
            self.session.is_some() || app.speaker().may_write(),
            "only an owner or admin may list every conversation; name yours with --session"
        );
        let book = app.open().await?;
        let turns = book.records().recent_turns(self.session.as_deref(), self.limit).await?;
        if app.json {
            output::json(&json!({"turns": turns.iter().map(record).collect::<Vec<_>>()}))?;
        } else if turns.is_empty() {
            output::note("No turns are recorded here.");
        } else {
            let zone = book.time_zone();
            let rows = turns.iter().map(|turn| {
                let at = zone.to_datetime(turn.at).strftime("%F %T").to_string();
                [at, turn.session.id.clone(), summary(&turn.skills)]
            });
            output::table(["WHEN", "SESSION", "GIVEN"], rows)?;
        }
        Ok(Answer::Yes)
    }
}

fn record(turn: &TurnRecord) -> Value {
    let skills: Vec<_> = turn.skills.iter().map(skill_record).collect();
    json!({"at": turn.at, "session": turn.session.id, "skills": skills})
}

fn skill_record(given: &GivenSkill) -> Value {
    json!({
        "name": given.skill.name,
        "chance": given.per_mille.map(|per_mille| f64::from(per_mille) / 1000.0),
        "as": form(given),
        "called": given.is_called,
    })
}

fn summary(skills: &[GivenSkill]) -> String {
    if skills.is_empty() {
        return "nothing".to_owned();
    }
    skills.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn describe(given: &GivenSkill) -> String {
    let reason = match given.per_mille {
        _ if given.is_called => ", called by name".to_owned(),
        Some(per_mille) => format!(", {:.0}%", f64::from(per_mille) / 10.0),
        None => String::new(),
    };
    format!("{} ({}{reason})", given.skill, form(given))
}

fn form(given: &GivenSkill) -> &'static str {
    if given.is_whole { "body" } else { "pointer" }
}
