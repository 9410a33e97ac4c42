//! The messages that recall learns from.

use std::collections::HashMap;

use skills_core::{Digest, Scope, SkillKey, StoreError, async_trait};
use skills_feedback::{
    Lesson, LessonStore, Prompt, Redacted,
    lesson::{MAX_LESSONS, Origin, surplus},
    store::Forget,
};
use sqlx::AssertSqlSafe;

use super::prompts;
use crate::{
    Database,
    columns::{damaged, from_json, json},
    engine::Connection,
    query::{Query, placeholders, query, query_as, query_scalar},
};

const COLUMNS: [&str; 9] = [
    "identity", "checksum", "scope", "origin", "speaker", "session", "feedback", "skills", "words",
];
/// Rows go in batches, which spares a server most round trips.
const BATCH_ROWS: usize = 32;

const ORIGINS: &str = "
    SELECT identity, origin FROM lessons WHERE identity IN (SELECT value FROM list($1))";

const DROP: &str = "DELETE FROM lessons WHERE identity IN (SELECT value FROM list($1))";

const LIST: &str = "
    SELECT scope, origin, speaker, session, feedback, skills, words FROM lessons ORDER BY id";

/// It follows from the rows themselves, and not from a counter. So it holds through an import,
/// and through what a release that knows of no lessons does to the kept prompts.
const VERSION: &str = "
    SELECT
        (SELECT CAST(COUNT(*) AS TEXT) || ' ' || CAST(COALESCE(SUM(checksum), 0) AS TEXT)
            || ' ' || CAST(COALESCE(SUM(id), 0) AS TEXT) FROM lessons)
        || ' ' ||
        (SELECT COALESCE(string_agg(scope || '\t' || owner || '\t' || name || '\t' || session_scope
            || '\t' || session || '\t' || speaker || '\t' || words, '\n' ORDER BY id), '')
         FROM kept_prompts WHERE teaches = 1)";

const FORGET_ONE: &str = "
    DELETE FROM lessons WHERE scope IN (SELECT value FROM list($1)) AND CAST(feedback AS TEXT) = $2";
const FORGET_SESSION: &str = "DELETE FROM lessons WHERE scope = $1 AND session = $2";
const FORGET_SCOPES: &str = "
    DELETE FROM lessons WHERE scope IN (SELECT value FROM list($1)) AND session IS NOT NULL";
const FORGET_SPEAKER: &str = "DELETE FROM lessons WHERE speaker = $1";

type Row = (String, String, String, Option<String>, Option<i64>, String, String);

#[async_trait]
impl LessonStore for Database {
    async fn keep_lessons(&self, lessons: &[Lesson]) -> Result<u64, StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            let dropped = keep(self, &mut transaction, lessons).await?;
            transaction.commit().await?;
            Ok(dropped)
        })
        .await
    }

    async fn lessons(&self) -> Result<Vec<Lesson>, StoreError> {
        self.run(async { list(&mut self.read().await?).await }).await
    }

    async fn teaching_prompts(&self) -> Result<Vec<Prompt>, StoreError> {
        self.run(prompts::teaching(self)).await
    }

    async fn lessons_version(&self) -> Result<Digest, StoreError> {
        self.run(async {
            let summary: String = query_scalar(VERSION).fetch_one(&mut self.read().await?).await?;
            Ok(Digest::of(summary))
        })
        .await
    }

    async fn drop_lessons(&self, keys: &[Digest]) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            query(self.sql(DROP)).bind(json(keys)?).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn forget_lessons(&self, what: &Forget) -> Result<u64, StoreError> {
        self.run(async {
            let (statement, arguments) = match what {
                Forget::One(scopes, id) => (FORGET_ONE, vec![json(scopes)?, id.to_string()]),
                Forget::Session(key) => {
                    (FORGET_SESSION, vec![key.scope.to_string(), key.id.clone()])
                }
                Forget::Scopes(scopes) => (FORGET_SCOPES, vec![json(scopes)?]),
                Forget::Speaker(id) => (FORGET_SPEAKER, vec![id.clone()]),
            };
            let mut transaction = self.write().await?;
            let bound = arguments.iter().fold(query(self.sql(statement)), Query::bind);
            let erased = bound.execute(&mut transaction).await?;
            transaction.commit().await?;
            Ok(erased)
        })
        .await
    }

    async fn clear_lessons(&self) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            query("DELETE FROM lessons").execute(&mut transaction).await?;
            query("DELETE FROM kept_prompts").execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }
}

/// Moves the lessons of one scope, and those of its skills, to another.
pub(crate) async fn move_lessons(
    database: &Database,
    connection: &mut Connection,
    old: &Scope,
    new: &Scope,
) -> sqlx::Result<()> {
    let mut lessons = list(connection).await?;
    for Lesson { scope, skills, .. } in &mut lessons {
        let scopes = skills.iter_mut().map(|skill| &mut skill.scope).chain([scope]);
        scopes.filter(|scope| *scope == old).for_each(|scope| *scope = new.clone());
    }
    // Keys and checksums follow from the scopes. Storing all of them again keeps their order.
    query("DELETE FROM lessons").execute(connection).await?;
    keep(database, connection, &lessons).await.map(drop)
}

async fn list(connection: &mut Connection) -> sqlx::Result<Vec<Lesson>> {
    let rows: Vec<Row> = query_as(LIST).fetch_all(connection).await?;
    rows.into_iter().map(lesson).collect()
}

fn lesson((scope, origin, speaker, session, feedback, skills, words): Row) -> sqlx::Result<Lesson> {
    let text = Redacted::from_stored(words);
    let origin = origin.parse().map_err(damaged)?;
    let mut lesson = Lesson::new(text, from_json(&skills)?, scope.into(), speaker, origin);
    lesson.session = session;
    lesson.feedback = feedback.map(i64::unsigned_abs);
    Ok(lesson)
}

async fn keep(
    database: &Database,
    connection: &mut Connection,
    lessons: &[Lesson],
) -> sqlx::Result<u64> {
    let keys: Vec<_> = lessons.iter().map(|lesson| lesson.key().to_string()).collect();
    let stored = query_as(database.sql(ORIGINS)).bind(json(&keys)?);
    let stored: Vec<(String, String)> = stored.fetch_all(connection).await?;
    let mut origins = HashMap::<&str, Origin>::new();
    for (key, origin) in &stored {
        origins.insert(key, origin.parse().map_err(damaged)?);
    }

    // For each message, the position of the last lesson that replaces the one before it.
    let mut winners = HashMap::new();
    for (position, (key, lesson)) in keys.iter().zip(lessons).enumerate() {
        if origins.get(key.as_str()).is_none_or(|earlier| lesson.origin.replaces(*earlier)) {
            origins.insert(key, lesson.origin);
            winners.insert(key, position);
        }
    }
    let replaced = json(&Vec::from_iter(winners.keys()))?;
    query(database.sql(DROP)).bind(replaced).execute(connection).await?;

    let mut positions = Vec::from_iter(winners.into_values());
    positions.sort_unstable();
    for batch in positions.chunks(BATCH_ROWS) {
        let mut insert = query(insert_statement(batch.len()));
        for &position in batch {
            let lesson = &lessons[position];
            insert = insert
                .bind(&keys[position])
                .bind(checksum(lesson)?)
                .bind(lesson.scope.as_str())
                .bind(lesson.origin.as_str())
                .bind(&lesson.speaker)
                .bind(lesson.session.clone())
                .bind(lesson.feedback.map(u64::cast_signed))
                .bind(json(&lesson.skills)?)
                .bind(lesson.text.as_str());
        }
        insert.execute(connection).await?;
    }
    trim(database, connection).await
}

fn insert_statement(rows: usize) -> AssertSqlSafe<String> {
    let values = placeholders(rows, COLUMNS.len());
    let columns = COLUMNS.join(", ");
    AssertSqlSafe(format!("INSERT INTO lessons ({columns}) VALUES {values}"))
}

/// 44 bits, so that the sum over all lessons fits a `BIGINT`.
fn checksum(lesson: &Lesson) -> sqlx::Result<i64> {
    let digest = u128::from_le_bytes(Digest::of(json(lesson)?).to_bytes());
    Ok((digest >> (128 - 44)) as i64)
}

/// Drops the lessons that are too many, and counts them.
async fn trim(database: &Database, connection: &mut Connection) -> sqlx::Result<u64> {
    let count: i64 = query_scalar("SELECT COUNT(*) FROM lessons").fetch_one(connection).await?;
    if count <= MAX_LESSONS as i64 {
        return Ok(0);
    }
    let all = query_as("SELECT identity, scope, skills FROM lessons ORDER BY id");
    let rows: Vec<(String, String, String)> = all.fetch_all(connection).await?;
    let mut labels: Vec<(Scope, Vec<SkillKey>)> = Vec::new();
    for (_, scope, skills) in &rows {
        labels.push((Scope::named(scope), from_json(skills)?));
    }
    let positions = surplus(labels.iter().map(|(scope, skills)| (scope, &skills[..])));
    let keys: Vec<_> = positions.into_iter().map(|position| &rows[position].0).collect();
    let dropped = query(database.sql(DROP)).bind(json(&keys)?).execute(connection).await?;
    Ok(dropped)
}
