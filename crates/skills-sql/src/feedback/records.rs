//! Thumbs and corrections, and the erasing of people's words.

use skills_core::{Scope, SessionKey, Speaker};
use skills_feedback::{
    Feedback, Redacted,
    store::{Forget, Forgotten, MAX_FEEDBACK},
};

use crate::{
    Database,
    columns::{damaged, from_json, json, millis, time},
    query::{Query, query, query_as, query_scalar},
};

const ADD: &str = "
    INSERT INTO feedback (scope, session, speaker, role, kind, words, asker, exchange, skills, at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING id";

const TRIM: &str = "
    DELETE FROM feedback WHERE scope = $1 AND id <= (
        SELECT id FROM feedback WHERE scope = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";

const LIST: &str = "
    SELECT id, scope, session, speaker, role, kind, words, exchange, skills, at FROM feedback
    WHERE scope IN (SELECT value FROM list($1)) ORDER BY id";

// Each starts with the feedback and then the prompts, which are counted.
const FORGET_ONE: &[&str] = &["DELETE FROM feedback
    WHERE scope IN (SELECT value FROM list($1)) AND CAST(id AS TEXT) = $2"];

const FORGET_SESSION: &[&str] = &[
    "DELETE FROM feedback WHERE scope = $1 AND session = $2",
    "DELETE FROM kept_prompts WHERE session_scope = $1 AND session = $2",
    "DELETE FROM latest_exchanges WHERE scope = $1 AND session = $2",
];

const FORGET_SCOPES: &[&str] = &[
    "DELETE FROM feedback WHERE scope IN (SELECT value FROM list($1))",
    "DELETE FROM kept_prompts WHERE session_scope IN (SELECT value FROM list($1))",
    "DELETE FROM latest_exchanges WHERE scope IN (SELECT value FROM list($1))",
];

const FORGET_SPEAKER: &[&str] = &[
    "DELETE FROM feedback WHERE speaker = $1",
    "DELETE FROM kept_prompts WHERE speaker = $1",
    "DELETE FROM latest_exchanges WHERE speaker = $1",
    "UPDATE feedback SET asker = NULL, exchange = NULL WHERE asker = $1",
];

type Row = (i64, String, String, String, String, String, String, Option<String>, String, i64);

pub(super) async fn add(database: &Database, feedback: &Feedback) -> sqlx::Result<u64> {
    let scope = feedback.session.scope.as_str();
    let exchange = feedback.exchange.as_ref();
    let mut transaction = database.write_shared().await?;
    let id: i64 = query_scalar(ADD)
        .bind(scope)
        .bind(&feedback.session.id)
        .bind(&feedback.speaker.id)
        .bind(feedback.speaker.role.as_str())
        .bind(feedback.kind.as_str())
        .bind(feedback.text.as_str())
        .bind(exchange.map(|exchange| exchange.speaker.id.clone()))
        .bind(exchange.map(json).transpose()?)
        .bind(json(&feedback.skills)?)
        .bind(millis(feedback.at))
        .fetch_one(&mut transaction)
        .await?;
    query(TRIM).bind(scope).bind(MAX_FEEDBACK as i64).execute(&mut transaction).await?;
    transaction.commit().await?;
    Ok(id.unsigned_abs())
}

pub(super) async fn list(database: &Database, scopes: &[Scope]) -> sqlx::Result<Vec<Feedback>> {
    let list = query_as(database.sql(LIST)).bind(json(scopes)?);
    let rows: Vec<Row> = list.fetch_all(&mut database.read().await?).await?;
    rows.into_iter().map(feedback).collect()
}

fn feedback(row: Row) -> sqlx::Result<Feedback> {
    let (id, scope, session, speaker, role, kind, words, exchange, skills, at) = row;
    let session = SessionKey { scope: Scope::named(&scope), id: session };
    let speaker = Speaker::new(speaker, role.parse().map_err(damaged)?);
    let mut feedback = Feedback::new(kind.parse().map_err(damaged)?, session, speaker, time(at)?);
    feedback.id = id.unsigned_abs();
    feedback.text = Redacted::from_stored(words);
    feedback.exchange = exchange.as_deref().map(from_json).transpose()?;
    feedback.skills = from_json(&skills)?;
    Ok(feedback)
}

pub(super) async fn forget(database: &Database, what: &Forget) -> sqlx::Result<Forgotten> {
    let (statements, arguments) = match what {
        Forget::One(scopes, id) => (FORGET_ONE, vec![json(scopes)?, id.to_string()]),
        Forget::Session(key) => (FORGET_SESSION, vec![key.scope.to_string(), key.id.clone()]),
        Forget::Scopes(scopes) => (FORGET_SCOPES, vec![json(scopes)?]),
        Forget::Speaker(id) => (FORGET_SPEAKER, vec![id.clone()]),
    };
    let mut transaction = database.write().await?;
    let mut counts = [0; 4];
    for (statement, count) in statements.iter().zip(&mut counts) {
        let bound = arguments.iter().fold(query(database.sql(statement)), Query::bind);
        *count = bound.execute(&mut transaction).await?;
    }
    transaction.commit().await?;
    Ok(Forgotten { feedback: counts[0], prompts: counts[1] })
}
