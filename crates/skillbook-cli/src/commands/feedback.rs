//! `skillbook feedback`

use anyhow::bail;
use serde_json::{Value, json};
use skillbook::{
    Skillbook,
    skills_feedback::{self, Thumb, store::Forget},
};
use skills_core::{
    SessionKey,
    text::{counted, one_line},
};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Feedback {
    /// Approve of a session's latest answer, and print the note for the model
    Up(Rate),
    /// Find fault with a session's latest answer, and print the request to think again
    Down(Rate),
    /// List the thumbs and corrections
    List {
        /// Only those of this conversation
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Show the messages that a drafted skill cites
    Lessons {
        /// Their ids, from the skill's last line
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Erase feedback, kept prompts and their lessons: all of this project's, or with --speaker all of one person's
    Forget {
        /// Only the feedback with this id
        id: Option<u64>,
        /// Only what was said in this conversation
        #[arg(long, value_name = "ID", conflicts_with = "id")]
        session: Option<String>,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct Rate {
    /// The conversation
    #[arg(long, value_name = "ID")]
    session: String,
    /// What was good or bad
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

impl Feedback {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        match self {
            Self::Up(rate) => rate.run(app, &book, Thumb::Up).await,
            Self::Down(rate) => rate.run(app, &book, Thumb::Down).await,
            Self::List { session } => list(app, &book, session).await,
            Self::Lessons { ids } => lessons(app, &book, &ids).await,
            Self::Forget { id, session } => forget(app, &book, id, session).await,
        }
    }
}

impl Rate {
    async fn run(self, app: &App, book: &Skillbook, thumb: Thumb) -> Outcome {
        let session = book.session(&self.session).await?;
        let rated = session.rate(&app.speaker(), thumb, &self.note.unwrap_or_default()).await?;
        if book.records().journal().session(session.key()).await?.revision == 0 {
            let id = one_line(&self.session);
            output::warning(&format!(
                "no session `{id}` is known here, so the thumb is tied to no answer"
            ));
        }
        if app.json {
            let (feedback, dropped) = ([record(&rated.feedback)], rated.dropped_prompts);
            output::json(
                &json!({"feedback": feedback, "context": rated.context, "dropped_prompts": dropped}),
            )?;
        } else {
            output::note(&format!("Recorded as feedback {}.", rated.feedback.id));
            output::text(&rated.context)?;
        }
        Ok(Answer::Yes)
    }
}

async fn list(app: &App, book: &Skillbook, session: Option<String>) -> Outcome {
    let mut all = book.learning().feedback(&app.speaker()).await?;
    all.retain(|feedback| session.as_ref().is_none_or(|id| *id == feedback.session.id));
    if app.json {
        output::json(&json!({"feedback": all.iter().map(record).collect::<Vec<_>>()}))?;
    } else if all.is_empty() {
        output::note("No feedback yet.");
    } else {
        let zone = book.time_zone();
        let rows = all.iter().map(|feedback| {
            let day = zone.to_datetime(feedback.at).date().to_string();
            let (id, kind) = (feedback.id.to_string(), feedback.kind.to_string());
            [
                id,
                day,
                kind,
                feedback.session.id.clone(),
                skills(feedback).join(", "),
                feedback.text.to_string(),
            ]
        });
        output::table(["ID", "DATE", "KIND", "SESSION", "SKILLS", "TEXT"], rows)?;
    }
    Ok(Answer::Yes)
}

async fn lessons(app: &App, book: &Skillbook, ids: &[String]) -> Outcome {
    // They are pasted from a sentence.
    let ids: Vec<_> = ids.iter().map(|id| id.trim_matches([',', '.']).to_owned()).collect();
    let lessons = book.learning().cited_lessons(&app.speaker(), &ids).await?;
    let mut documents = Vec::new();
    for id in &ids {
        let Some(lesson) = lessons.iter().find(|lesson| lesson.id() == *id) else {
            output::warning(&format!("no lesson {} is kept in this project", one_line(id)));
            continue;
        };
        documents.push(json!({"id": id, "session": lesson.session, "text": lesson.text}));
        if !app.json {
            output::text(&format!("{id}: {}", lesson.text))?;
        }
    }
    if app.json {
        output::json(&json!({"lessons": documents}))?;
    }
    Ok((documents.len() == ids.len()).into())
}

async fn forget(app: &App, book: &Skillbook, id: Option<u64>, session: Option<String>) -> Outcome {
    let (speaker, scope) = (app.speaker(), book.records().scope().clone());
    let what = match (id, session) {
        (Some(id), _) => Forget::One(vec![scope], id),
        (_, Some(id)) => Forget::Session(SessionKey { scope, id }),
        _ if app.speaker.is_some() || !speaker.may_write() => Forget::Speaker(speaker.id.clone()),
        _ => Forget::Scopes(vec![scope]),
    };
    let gone = book.learning().forget(&speaker, &what).await?;
    if let Some(id) = id.filter(|_| gone.feedback == 0) {
        bail!("there is no feedback {id} here; `skillbook feedback list` shows the ids");
    }
    if app.json {
        output::json(&json!({"forgotten": {"feedback": gone.feedback, "prompts": gone.prompts}}))?;
    } else {
        let records = counted(gone.feedback as usize, "feedback record");
        output::text(&format!(
            "Erased {records} and {}.",
            counted(gone.prompts as usize, "kept prompt")
        ))?;
    }
    Ok(Answer::Yes)
}

fn record(feedback: &skills_feedback::Feedback) -> Value {
    let exchange = feedback.exchange.as_ref();
    json!({
        "id": feedback.id,
        "kind": feedback.kind,
        "session": feedback.session.id,
        "text": feedback.text,
        "skills": skills(feedback),
        "speaker": feedback.speaker.id,
        "role": feedback.speaker.role,
        "at": feedback.at,
        "exchange": exchange.map(|e| json!({"message": e.message, "answer": e.answer})),
    })
}

fn skills(feedback: &skills_feedback::Feedback) -> Vec<String> {
    feedback.skills.iter().map(ToString::to_string).collect()
}
