//! A database on a server, which may be down.

use std::{
    fmt, io,
    time::{Duration, Instant},
};

use skills_core::StoreError;
use sqlx::{
    AnyConnection, AnyPool, ConnectOptions, Connection as _, SqlSafeStr,
    any::{AnyConnectOptions, AnyPoolOptions},
};
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};
use url::Url;

use super::{Connection, Lock, Transaction};

/// How long the pool may take before we find out why.
const SLOW: Duration = Duration::from_millis(150);
/// How long a server may take to accept a connection.
const SILENCE: Duration = Duration::from_secs(3);
/// How long a server that was silent is left alone, so that one turn waits for it only once.
const REST: Duration = Duration::from_secs(5);
/// How long a caller waits while the server is up and every connection is taken.
const PATIENCE: Duration = Duration::from_secs(30);

/// The parameters that the driver reads. It logs any other with its value, which may be a secret.
const PARAMETERS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert \
    sslkey ssl-key statement-cache-capacity host hostaddr port dbname user password \
    application_name options";

pub(super) const LAST_ID: &str = "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, $2))";

pub(super) const SET_LAST_ID: &str = "SELECT setval(pg_get_serial_sequence($1, $2), $3)";

/// What every writer takes at least, so that an exclusive one is alone.
pub(crate) const SHARED_LOCK: &str = "SELECT pg_advisory_xact_lock_shared(32487722856505963)";

pub(crate) struct Server {
    options: AnyConnectOptions,
    /// When it last failed to answer. The lock also keeps probes to one at a time.
    silent_at: Mutex<Option<Instant>>,
}

impl Server {
    /// Reads a URL. No error quotes it, since a password can be anywhere in a malformed one.
    pub(crate) fn parse(url: &str) -> Result<Self, StoreError> {
        let invalid = |cause: &dyn fmt::Display| {
            StoreError::new(format!(
                "the database URL is not valid: {cause}; write postgres://USER:PASSWORD@HOST/NAME, \
                 and percent-encode any of / ? # @ & in the password"
            ))
        };
        let url = Url::parse(url).map_err(|error| invalid(&error))?;
        if !matches!(url.scheme(), "postgres" | "postgresql") || !url.has_authority() {
            return Err(invalid(&"it does not start with postgres://"));
        }
        // An unescaped `/`, `?` or `#` in a password moves the rest of it into these parts.
        if url.path().contains('@') || url.fragment().is_some() {
            return Err(invalid(&"it has a stray @ or #"));
        }
        let is_known = |key: &str| PARAMETERS.split(' ').any(|known| known == key);
        if !url.query_pairs().all(|(key, _)| is_known(&key)) {
            return Err(invalid(&format!("it has a parameter other than {PARAMETERS}")));
        }
        if !cfg!(feature = "postgres") {
            let cause = "this build has no PostgreSQL support; turn on the feature `postgres`";
            return Err(StoreError::new(cause));
        }
        let options = AnyConnectOptions::from_url(&url).map_err(|error| invalid(&error))?;
        Ok(Self { options, silent_at: Mutex::default() })
    }

    pub(super) fn pool(&self) -> AnyPool {
        let pool = AnyPoolOptions::new().max_connections(4).acquire_timeout(PATIENCE);
        pool.connect_lazy_with(self.options.clone())
    }

    /// The pool retries until its time is up and keeps the cause to itself, and it cannot tell a
    /// server that is down from one that is busy. So a slow pool is raced by a probe.
    pub(super) async fn acquire(&self, pool: &AnyPool) -> sqlx::Result<Connection> {
        tokio::select! {
            biased;
            connection = pool.acquire() => connection,
            Err(outage) = self.probe() => Err(outage),
        }
    }

    async fn probe(&self) -> sqlx::Result<()> {
        sleep(SLOW).await;
        let mut silent_at = self.silent_at.lock().await;
        if silent_at.is_none_or(|at| at.elapsed() > REST) {
            match timeout(SILENCE, AnyConnection::connect_with(&self.options)).await {
                Ok(Ok(connection)) => return connection.close().await,
                Ok(Err(error)) if code(&error).as_deref() == Some("53300") => return Ok(()), // full
                Ok(Err(error)) => return Err(error),
                Err(_) => *silent_at = Some(Instant::now()),
            }
        }
        Err(io::Error::new(io::ErrorKind::TimedOut, "the server does not answer").into())
    }
}

/// The URL without its password and parameters.
impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut url = self.options.database_url.clone();
        url.set_query(None);
        // This fails only for a URL with no host, which has no password either.
        let _ = url.set_password(None);
        url.fmt(f)
    }
}

/// Begins a transaction that holds the fleet's one advisory lock, whose key spells "skillbk".
///
/// Each statement must see what the last holder committed, whatever the server's default
/// isolation. The time-outs keep a host that hangs from stopping the others for good.
pub(super) async fn begin(connection: Connection, lock: Lock) -> sqlx::Result<Transaction> {
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '30s'; \
                 SET LOCAL idle_in_transaction_session_timeout = '60s'";
    let lock = match lock {
        Lock::Exclusive => "SELECT pg_advisory_xact_lock(32487722856505963)",
        Lock::Shared => SHARED_LOCK,
    };
    let mut transaction = Transaction::begin(connection, Some(begin.into_sql_str())).await?;
    sqlx::raw_sql(lock).execute(&mut *transaction).await?;
    Ok(transaction)
}

pub(super) fn remedy(error: &sqlx::Error) -> Option<&'static str> {
    match (error, code(error).as_deref()) {
        (sqlx::Error::Io(_), _) => Some("check that the server is running and can be reached"),
        (_, Some("57P01" | "57P02" | "57P03")) => Some("try again when the server is back"),
        (_, Some("28000" | "28P01")) => Some("check the user and the password"),
        (_, Some("3D000")) => Some("create it with `createdb`"),
        (_, Some("42501")) => Some("make the user the owner of the database"),
        _ => None,
    }
}

fn code(error: &sqlx::Error) -> Option<String> {
    Some(error.as_database_error()?.code()?.into_owned())
}
