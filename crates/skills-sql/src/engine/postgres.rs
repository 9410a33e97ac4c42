//! A database on a server, which may be down, and may stand behind a connection pooler.
//!
//! A pooler can hand each transaction to another session. So nothing here outlasts its
//! transaction: no setting, no prepared statement and no lock.

mod address;
#[cfg(feature = "postgres")]
mod pool;

pub(crate) use self::address::Server;
#[cfg(feature = "postgres")]
pub(crate) use self::pool::ServerPool;

pub(super) const LAST_ID: &str = "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, $2))";

pub(super) const SET_LAST_ID: &str = "SELECT setval(pg_get_serial_sequence($1, $2), $3)";

pub(super) fn remedy(error: &sqlx::Error) -> Option<&'static str> {
    let cause = error.to_string();
    if cause.contains("invalid peer certificate") {
        return Some("name the authority that signed the server's certificate with `sslrootcert`");
    }
    if cause.contains("unsupported startup parameter") {
        return Some("a connection pooler does not pass that on, so take it out of the URL");
    }
    match (error, code(error).as_deref()) {
        (sqlx::Error::Io(_), _) => Some("check that the server is running and can be reached"),
        (_, Some("57P01" | "57P02" | "57P03")) => Some("try again when the server is back"),
        (_, Some("28000" | "28P01")) => Some("check the user and the password"),
        (_, Some("3D000")) => Some("create it with `createdb`"),
        (_, Some("42501")) => Some("make the user the owner of the database"),
        (_, Some("25006")) => Some("connect to the primary server, and not to a replica"),
        (_, Some("53100")) => Some("free some disk space on the server"),
        _ => None,
    }
}

fn code(error: &sqlx::Error) -> Option<String> {
    Some(error.as_database_error()?.code()?.into_owned())
}
