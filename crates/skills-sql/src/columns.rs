//! How values are stored. Both engines hold `TEXT`, `BIGINT` and `BYTEA` alike, so those are the
//! only column types.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use skills_core::{BoxError, Scope, SkillKey, SkillName};

/// A time as it is stored.
pub(crate) fn millis(time: Timestamp) -> i64 {
    time.as_millisecond()
}

/// A stored time.
pub(crate) fn time(millis: i64) -> sqlx::Result<Timestamp> {
    Timestamp::from_millisecond(millis).map_err(damaged)
}

/// A value as JSON text, which is also what a `list($n)` in a query is bound to.
pub(crate) fn json(value: &(impl Serialize + ?Sized)) -> sqlx::Result<String> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))
}

/// A stored JSON value.
pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> sqlx::Result<T> {
    serde_json::from_str(text).map_err(damaged)
}

/// The `owner` column of a skill. It is part of primary keys, so it is never null.
pub(crate) fn owner(skill: &SkillKey) -> &str {
    skill.owner.as_deref().unwrap_or_default()
}

/// The skill that the columns `scope`, `owner` and `name` stand for.
pub(crate) fn skill_key(scope: &str, owner: String, name: &str) -> sqlx::Result<SkillKey> {
    let name = SkillName::new(name).map_err(damaged)?;
    Ok(SkillKey { scope: Scope::named(scope), owner: (!owner.is_empty()).then_some(owner), name })
}

/// The error for a stored value that cannot be read.
pub(crate) fn damaged(cause: impl Into<BoxError>) -> sqlx::Error {
    sqlx::Error::Decode(cause.into())
}
