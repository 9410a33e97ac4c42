//! Runs one test on each engine.

use std::env;

use skills_core::BoxError;
use skills_sql::Database;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use url::Url;

pub(crate) type Outcome<T = ()> = Result<T, BoxError>;

/// Makes the tests `NAME::sqlite` and `NAME::postgres` from each
/// `async fn NAME(place: &Place) -> Outcome`.
macro_rules! on_each_engine {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::engines::{Outcome, Place};

            #[tokio::test]
            async fn sqlite() -> Outcome {
                super::$test(&Place::sqlite()?).await
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
            async fn postgres() -> Outcome {
                let place = Place::postgres().await?;
                super::$test(&place).await?;
                place.remove().await
            }
        }
    )+};
}

/// Where an empty database is.
pub(crate) struct Place {
    folder: TempDir,
    url: Option<Url>,
}

impl Place {
    pub(crate) fn sqlite() -> Outcome<Self> {
        Ok(Self { folder: tempfile::tempdir()?, url: None })
    }

    pub(crate) async fn postgres() -> Outcome<Self> {
        let mut place = Self::sqlite()?;
        let mut url = Url::parse(&server()?)?;
        execute(url.as_str(), &format!("CREATE DATABASE \"{}\"", place.name())).await?;
        url.set_path(&place.name());
        place.url = Some(url);
        Ok(place)
    }

    /// A handle that shares nothing with any other, as another host's would be.
    pub(crate) fn open(&self) -> Database {
        match &self.url {
            Some(url) => Database::postgres(url.as_str()).expect("a valid URL"),
            None => Database::sqlite(self.folder.path()),
        }
    }

    /// The URL or the folder, for another process.
    pub(crate) fn address(&self) -> String {
        self.url.as_ref().map_or_else(|| self.folder.path().display().to_string(), Url::to_string)
    }

    /// Changes the database behind Skillbook's back.
    pub(crate) async fn execute(&self, sql: &str) -> Outcome {
        let file = format!("sqlite:{}", self.folder.path().join("state.db").display());
        execute(self.url.as_ref().map_or(&file, Url::as_str), sql).await
    }

    pub(crate) async fn remove(self) -> Outcome {
        execute(&server()?, &format!("DROP DATABASE \"{}\" WITH (FORCE)", self.name())).await
    }

    fn name(&self) -> String {
        format!("skillbook{}", self.folder.path().file_name().unwrap_or_default().display())
    }
}

fn server() -> Outcome<String> {
    Ok(env::var("SKILLBOOK_TEST_POSTGRES").map_err(|_| "SKILLBOOK_TEST_POSTGRES is not set")?)
}

async fn execute(url: &str, sql: &str) -> Outcome {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await?;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
    Ok(connection.close().await?)
}
