//! What recall gave: its totals, and the latest turns.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use skills_core::{
    Scope, SessionKey, SkillKey,
    journal::{Event, Pushes, TurnRecord, pushed_pointers, pushed_skills},
};

use crate::{
    Database,
    columns::{from_json, json, millis, owner, skill_key, time},
    engine::Connection,
    query::{query, query_as},
};

const COUNT_PUSH: &str = "
    INSERT INTO skill_pushes AS old (scope, owner, name, pushes, last_at, ignored)
    VALUES ($1, $2, $3, 1, $4, $5)
    ON CONFLICT (scope, owner, name) DO UPDATE SET
        pushes = old.pushes + 1,
        ignored = old.ignored + $5,
        last_at = CASE WHEN old.last_at > $4 THEN old.last_at ELSE $4 END";

const FOLLOW_POINTER: &str = "
    UPDATE skill_pushes SET ignored = ignored - 1
    WHERE scope = $1 AND owner = $2 AND name = $3 AND ignored > 0";

const PUSHES: &str = "
    SELECT scope, owner, name, pushes, last_at, ignored FROM skill_pushes
    WHERE scope IN (SELECT value FROM list($1))";

/// Each turn with the events that were appended with it: those of its time, up to the next turn.
const TURNS: &str = "
    WITH latest AS (
        SELECT session, position, at FROM session_events
        WHERE scope = $1 AND event = $2 AND session = COALESCE($3, session)
        ORDER BY at DESC, session, position DESC LIMIT $4)
    SELECT latest.session, latest.position, latest.at, own.event FROM latest
    JOIN session_events AS own ON own.scope = $1 AND own.session = latest.session
        AND own.at = latest.at AND own.position >= latest.position
        AND own.position < COALESCE((
            SELECT MIN(later.position) FROM session_events AS later
            WHERE later.scope = $1 AND later.session = latest.session
            AND later.position > latest.position AND later.event = $2), 9223372036854775807)
    ORDER BY latest.at DESC, latest.session, latest.position DESC, own.position";

/// `followed` are the skills whose earlier pointers these events follow with a load.
pub(super) async fn count_pushes(
    connection: &mut Connection,
    events: &[Event],
    followed: &[SkillKey],
    at: Timestamp,
) -> sqlx::Result<()> {
    let pushed = pushed_skills(events);
    let pointers = pushed_pointers(events);
    // Every host locks the rows in one order, so that no two can deadlock.
    let skills: BTreeSet<&SkillKey> = pushed.iter().chain(followed).collect();
    for skill in skills {
        let on = |sql| {
            query(sql).bind(skill.scope.as_str()).bind(owner(skill)).bind(skill.name.as_str())
        };
        if followed.contains(skill) {
            on(FOLLOW_POINTER).execute(connection).await?;
        }
        if pushed.contains(skill) {
            let is_pointer = i64::from(pointers.contains(skill));
            on(COUNT_PUSH).bind(millis(at)).bind(is_pointer).execute(connection).await?;
        }
    }
    Ok(())
}

pub(super) async fn pushes(
    database: &Database,
    scopes: &[Scope],
) -> sqlx::Result<HashMap<SkillKey, Pushes>> {
    let all = query_as(database.sql(PUSHES)).bind(json(scopes)?);
    let rows: Vec<(String, String, String, i64, i64, i64)> =
        all.fetch_all(&mut database.read().await?).await?;
    let mut pushes = HashMap::new();
    for (scope, owner, name, count, last, ignored) in rows {
        let mut totals = Pushes::new(count.unsigned_abs(), time(last)?);
        totals.ignored = ignored.unsigned_abs();
        pushes.insert(skill_key(&scope, owner, &name)?, totals);
    }
    Ok(pushes)
}

pub(super) async fn latest(
    database: &Database,
    scope: &Scope,
    session: Option<&str>,
    limit: usize,
) -> sqlx::Result<Vec<TurnRecord>> {
    let rows: Vec<(String, i64, i64, String)> = query_as(TURNS)
        .bind(scope.as_str())
        .bind(json(&Event::Turn)?)
        .bind(session.map(str::to_owned))
        .bind(i64::try_from(limit).unwrap_or(i64::MAX))
        .fetch_all(&mut database.read().await?)
        .await?;
    let mut turns = Vec::new();
    for rows in rows.chunk_by(|(id, turn, ..), (next_id, next, ..)| id == next_id && turn == next) {
        let (id, _, at, _) = &rows[0];
        let events = rows.iter().map(|(.., event)| from_json(event));
        let events: Vec<Event> = events.collect::<Result<_, _>>()?;
        let session = SessionKey { scope: scope.clone(), id: id.clone() };
        turns.push(TurnRecord::new(session, time(*at)?, &events));
    }
    Ok(turns)
}
