//! The messages that led to a skill's use.

use skills_core::{Scope, SessionKey};
use skills_feedback::{Prompt, Redacted};

use crate::{
    Database,
    columns::{json, owner, skill_key},
    query::{Query, query, query_as},
};

/// Drops the prompt with this text, unless it teaches more than `$5` does.
const REMOVE: &str = "
    DELETE FROM kept_prompts
    WHERE scope = $1 AND owner = $2 AND name = $3 AND words = $4 AND teaches <= $5";

const ADD: &str = "
    INSERT INTO kept_prompts (scope, owner, name, words, teaches, session_scope, session, speaker)
    SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (
        SELECT 1 FROM kept_prompts WHERE scope = $1 AND owner = $2 AND name = $3 AND words = $4)";

const TRIM: &str = "
    DELETE FROM kept_prompts WHERE id = (
        SELECT id FROM kept_prompts WHERE scope = $1 AND owner = $2 AND name = $3
        ORDER BY teaches DESC, id DESC LIMIT 1 OFFSET $4)";

const LIST: &str = "
    SELECT scope, owner, name, words, teaches, session_scope, session, speaker FROM kept_prompts
    WHERE scope IN (SELECT value FROM list($1)) ORDER BY id";

const TEACHING: &str = "
    SELECT scope, owner, name, words, teaches, session_scope, session, speaker FROM kept_prompts
    WHERE teaches = 1 ORDER BY id";

type Row = (String, String, String, String, i64, String, String, String);

fn on_skill(statement: &'static str, Prompt { skill, .. }: &Prompt) -> Query {
    query(statement).bind(skill.scope.as_str()).bind(owner(skill)).bind(skill.name.as_str())
}

pub(super) async fn keep(database: &Database, prompts: &[Prompt]) -> sqlx::Result<()> {
    let mut transaction = database.write().await?;
    for prompt in prompts {
        let with_text =
            |sql| on_skill(sql, prompt).bind(prompt.text.as_str()).bind(i64::from(prompt.teaches));
        with_text(REMOVE).execute(&mut transaction).await?;
        let add = with_text(ADD).bind(prompt.session.scope.as_str()).bind(&prompt.session.id);
        add.bind(&prompt.speaker).execute(&mut transaction).await?;
        on_skill(TRIM, prompt).bind(Prompt::MAX_PER_SKILL as i64).execute(&mut transaction).await?;
    }
    transaction.commit().await
}

pub(super) async fn remove(database: &Database, prompts: &[Prompt]) -> sqlx::Result<()> {
    let mut transaction = database.write().await?;
    for prompt in prompts {
        let remove = on_skill(REMOVE, prompt).bind(prompt.text.as_str()).bind(1_i64);
        remove.execute(&mut transaction).await?;
    }
    transaction.commit().await
}

pub(super) async fn list(database: &Database, scopes: &[Scope]) -> sqlx::Result<Vec<Prompt>> {
    let list = query_as(database.sql(LIST)).bind(json(scopes)?);
    let rows: Vec<Row> = list.fetch_all(&mut database.read().await?).await?;
    rows.into_iter().map(prompt).collect()
}

pub(super) async fn teaching(database: &Database) -> sqlx::Result<Vec<Prompt>> {
    let rows: Vec<Row> = query_as(TEACHING).fetch_all(&mut database.read().await?).await?;
    rows.into_iter().map(prompt).collect()
}

fn prompt(row: Row) -> sqlx::Result<Prompt> {
    let (scope, owner, name, words, teaches, session_scope, id, speaker) = row;
    let session = SessionKey { scope: Scope::named(&session_scope), id };
    let skill = skill_key(&scope, owner, &name)?;
    let mut prompt = Prompt::new(skill, Redacted::from_stored(words), session, speaker);
    prompt.teaches = teaches != 0;
    Ok(prompt)
}
