//! OpenCode's transcripts: the tables `session`, `message` and `part` of one SQLite database.

use std::{
    io,
    path::{Path, PathBuf},
};

use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde_json::Value;
use skillbook::{Environment, skills_feedback::history::Route};
use skills_core::Digest;
use sqlx::{ConnectOptions, Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::transcript::{
    Listing, Position, Skipped, Transcript, sparse,
    tools::Tool,
    turns::{Record, Turns, Typed},
    unreadable,
};

const SESSIONS: &str = "
    SELECT session.id, session.directory, session.parent_id, COUNT(*), MAX(part.time_updated)
    FROM session JOIN part ON part.session_id = session.id GROUP BY session.id";

/// A part of over 16 MiB is left in the database, and counted as torn.
const PARTS: &str = "
    SELECT message.id, message.time_created,
        json_valid(message.data) AND json_extract(message.data, '$.role') = 'user',
        part.time_updated,
        CAST(CASE WHEN octet_length(part.data) <= 16777216 THEN part.data ELSE '' END AS BLOB)
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = $1 AND message.time_created >= $2
    ORDER BY message.time_created, message.id, part.id";

const KEYS: &[&str] = &["type", "text", "synthetic", "ignored", "tool", "state", "status", "input"];
const BOOKKEEPING: [&str; 9] = [
    "agent",
    "file",
    "patch",
    "reasoning",
    "retry",
    "snapshot",
    "step-finish",
    "step-start",
    "subtask",
];

/// Follows the body of a skill that a command expanded.
const SKILL_FOLDER: &str = "Base directory for this skill:";

pub(super) fn list(environment: &Environment) -> Listing {
    let mut listing = Listing::default();
    let Some(path) = database(environment).filter(|path| path.is_file()) else { return listing };
    let sessions = with_database(&path, async |connection| {
        let all = sqlx::query_as::<_, (String, String, Option<String>, i64, i64)>(SESSIONS);
        all.fetch_all(connection).await
    });
    let sessions = sessions.unwrap_or_else(|error| {
        listing.problems.push(unreadable(&path, &error));
        Vec::new()
    });
    for (id, directory, parent, parts, updated) in sessions {
        listing.transcripts.push(Transcript {
            is_subagent: parent.is_some(),
            session: parent.map(|parent| format!("{parent}/{id}")).unwrap_or(id),
            directory: directory.into(),
            path: path.clone(),
            modified: Timestamp::from_millisecond(updated).unwrap_or_default(),
            length: parts.unsigned_abs(),
            reader: read,
        });
    }
    listing
}

/// It uses these folders on every system.
fn database(environment: &Environment) -> Option<PathBuf> {
    let data = match environment.variable("XDG_DATA_HOME") {
        Some(moved) => environment.resolve(moved),
        None => environment.home()?.join(".local").join("share"),
    };
    Some(data.join("opencode").join("opencode.db"))
}

/// Opens the database so that nothing is written, to it or beside it. This blocks.
fn with_database<T>(
    path: &Path,
    work: impl AsyncFnOnce(&mut SqliteConnection) -> sqlx::Result<T>,
) -> io::Result<T> {
    // Even a reader would make the log and its index. Without a log, OpenCode is not running.
    let is_at_rest = !path.with_extension("db-wal").exists();
    let options = SqliteConnectOptions::new().filename(path).read_only(true).immutable(is_at_rest);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        // By default, the driver reads 50 rows ahead, and one can be megabytes long.
        let mut connection = options.row_buffer_size(2).connect().await?;
        let outcome = work(&mut connection).await;
        connection.close().await.and(outcome)
    });
    outcome.map_err(io::Error::other)
}

/// Positions are times: of a message's start for what a person typed, and else of the last change.
fn read(transcript: &Transcript, turns: &mut Turns, skipped: &mut Skipped) -> io::Result<u64> {
    let seen_before = turns.bookmark.seen_to;
    // A turn that opens with a load has that load's time, which is later than its message's.
    let from = turns.bookmark.last_turn.filter(|turn| turn.content != Digest::of(""));
    let from = from.map_or(0, |turn| turn.offset.cast_signed());
    let session = transcript.session.rsplit('/').next().unwrap_or_default();
    with_database(&transcript.path, async |connection| {
        let all = sqlx::query_as::<_, (String, i64, bool, i64, Vec<u8>)>(PARTS);
        let mut rows = all.bind(session).bind(from).fetch(connection);
        let mut parts = Parts::default();
        let mut seen_to = seen_before;
        while let Some((message, created, is_users, updated, data)) = rows.try_next().await? {
            let is_new = updated.unsigned_abs() >= seen_before;
            seen_to = seen_to.max(updated.unsigned_abs() + 1);
            let Some(part) = sparse::parse(&data, KEYS) else {
                skipped.torn += u64::from(is_new);
                continue;
            };
            let Some(records) = parts.decode(&part, is_users.then_some(&message)) else {
                skipped.unknown += u64::from(is_new);
                continue;
            };
            let time = if is_users { created } else { updated };
            let content = Digest::of(if is_users { message.as_str() } else { "" });
            let position = Position { offset: time.unsigned_abs(), content };
            let at = Timestamp::from_millisecond(time).ok();
            records.into_iter().for_each(|record| turns.push(record, position, at));
        }
        Ok(seen_to)
    })
}

#[derive(Default)]
struct Parts {
    /// The id of the person's latest message, and its text so far.
    latest: Option<(String, String)>,
}

impl Parts {
    /// `message` is the id of the part's message, if that is the user's.
    fn decode(&mut self, part: &Value, message: Option<&str>) -> Option<Vec<Record>> {
        match (part["type"].as_str()?, message) {
            ("text", Some(message)) => Some(self.text(part, message)),
            ("text", None) => Some(Vec::new()),
            ("tool", _) => Some(call(part)),
            ("compaction", _) => Some(vec![Record::Compacted]),
            (kind, _) => BOOKKEEPING.contains(&kind).then(Vec::new),
        }
    }

    fn text(&mut self, part: &Value, message: &str) -> Vec<Record> {
        let text = unquoted(part["text"].as_str().unwrap_or_default());
        if part["synthetic"] == true {
            return vec![Record::Context(text.to_owned())];
        }
        if text.is_empty() || part["ignored"] == true {
            return Vec::new();
        }
        if let Some((_, so_far)) = self.latest.as_mut().filter(|(id, _)| id == message) {
            *so_far = format!("{so_far}\n{text}");
            return vec![Record::Amended(so_far.clone())];
        }
        let (text, load) = match skill_command(text) {
            Some((typed, file)) => {
                (typed, Some(Record::Load { route: Route::File(file), call: None }))
            }
            None => (text.to_owned(), None),
        };
        self.latest = Some((message.to_owned(), text.clone()));
        [Record::Message(Typed::new(Some(message), text))].into_iter().chain(load).collect()
    }
}

/// What was typed, and the skill's file, if this text is a skill that a command expanded.
fn skill_command(text: &str) -> Option<(String, PathBuf)> {
    let (_body, rest) = text.rsplit_once(SKILL_FOLDER)?;
    let folder = Path::new(rest.lines().next()?.trim());
    let (_, arguments) = rest.split_once("\n\n").unwrap_or_default();
    let typed = format!("/{} {}", folder.file_name()?.display(), unquoted(arguments));
    Some((typed.trim_end().to_owned(), folder.join("SKILL.md")))
}

/// `opencode run` puts quotes around an argument that has a space, and recall reads no quotation.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.replace("\\\"", "").contains('"')).unwrap_or(text)
}

fn call(part: &Value) -> Vec<Record> {
    let state = &part["state"];
    let tool = match part["tool"].as_str().filter(|_| state["status"] == "completed") {
        Some("skill") => Some(Tool::Skill),
        Some("read") => Some(Tool::Read),
        Some("edit" | "write") => Some(Tool::Edit),
        Some("bash") => Some(Tool::Shell),
        other => other.and_then(Tool::of_server),
    };
    tool.map(|tool| tool.records(None, &state["input"])).unwrap_or_default()
}
