//! `skillbook state`

mod adopt;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use skillbook::{
    Skillbook,
    skills_sql::{Database, Existing, TransferError},
};
use skills_core::text::counted;
use tokio::{fs::File, io};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
    private_file::PrivateFile,
};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum State {
    /// Write the whole database, of every project and speaker, to one file
    Export {
        /// The file to write, or - for standard output
        file: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Read an export into an empty database: all of it, or nothing
    Import {
        /// The export, or - for standard input
        file: PathBuf,
        /// First delete all that the database holds, of every project and speaker
        #[arg(long)]
        replace: bool,
    },
    /// Take over the records that this project had before it was renamed or moved
    Adopt(adopt::Adopt),
}

impl State {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        ensure!(
            app.speaker().may_write(),
            "only an owner or admin may export, import or adopt the state"
        );
        let book = app.open().await?;
        let database = book.maintenance().database();
        let (rows, verb, route) = match &self {
            Self::Adopt(adopt) => return adopt.run(app, &book).await,
            Self::Export { file, .. } if file.as_os_str() == "-" => {
                // Unwrapped, so that a closed pipe is seen for what it is.
                return match database.export(io::stdout()).await {
                    Ok(_) => Ok(Answer::Yes),
                    Err(TransferError::Io(error)) => Err(error.into()),
                    Err(error) => Err(error.into()),
                };
            }
            Self::Export { file, force } => {
                let rows = export(database, file, *force).await?;
                (rows, "Exported", format!("{database} to {}", file.display()))
            }
            Self::Import { file, replace } => {
                let rows = import(&book, file, *replace).await;
                let rows =
                    rows.with_context(|| format!("nothing was imported from {}", file.display()))?;
                (rows, "Imported", format!("{} to {database}", file.display()))
            }
        };
        if app.json {
            output::json(&json!({"ok": true, "rows": rows}))?;
        } else {
            output::text(&format!("{verb} {} from {route}.", counted(rows.try_into()?, "row")))?;
        }
        Ok(Answer::Yes)
    }
}

async fn export(database: &Database, path: &Path, force: bool) -> Result<u64> {
    let file = PrivateFile::create(path, force)?;
    let rows = database.export(File::from_std(file.handle()?)).await;
    let rows = rows.with_context(|| format!("nothing was exported to {}", path.display()))?;
    file.keep()?;
    Ok(rows)
}

async fn import(book: &Skillbook, path: &Path, replace: bool) -> Result<u64> {
    let existing = if replace { Existing::Replace } else { Existing::Refuse };
    let rows = if path.as_os_str() == "-" {
        book.maintenance().import_state(io::stdin(), existing).await
    } else {
        book.maintenance().import_state(File::open(path).await?, existing).await
    };
    rows.map_err(|error| match error {
        TransferError::NotEmpty { .. } => {
            anyhow!("{error}; name an empty one with --state, or delete its data with --replace")
        }
        error => error.into(),
    })
}
