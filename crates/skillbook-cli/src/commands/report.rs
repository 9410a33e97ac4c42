//! `skillbook report`

mod audience;
mod chart;
mod figures;
mod groups;

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::ensure;
use minijinja::{Environment, value::Serde};
use serde_json::json;
use skills_core::text::printable;

use self::{audience::Subject, figures::Figures};
use super::ranking::Order;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
    private_file::PrivateFile,
    progress,
};

const DEFAULT_FILE: &str = "skillbook-report.html";

#[derive(Debug, clap::Args)]
pub(crate) struct Report {
    /// Where to write it [default: standard output, or at a terminal skillbook-report.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Sort the skills by this, the greatest or latest first
    #[arg(long, value_name = "KEY")]
    sort: Option<Order>,
    /// Leave your personal skills out, so that the page can be shared
    #[arg(long)]
    project: bool,
}

impl Report {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let speaker = app.speaker();
        ensure!(speaker.may_write(), "the report is for an owner or admin, not a {}", speaker.role);
        let book = app.open().await?;
        let mut subject = Subject::everything(&book).await;
        if self.project {
            subject = subject.without_personal(&book);
        }
        let figures = Figures::gather(&book, &subject, &speaker, self.sort);
        let figures = progress::during("Comparing skills", figures).await?;
        // The name's ending turns on escaping, for every value.
        let template = include_str!("report/page.html");
        let page = Environment::new().render_named_str("page.html", template, Serde(&figures))?;

        let at_terminal = || (io::stdout().is_terminal() && !app.json).then(|| DEFAULT_FILE.into());
        match self.out.or_else(at_terminal).filter(|path| path != "-") {
            None if app.json => output::json(&json!({"html": page}))?,
            None => output::text(&page)?,
            Some(path) => {
                let file = PrivateFile::create(&path, true)?;
                file.handle()?.write_all(printable(&page).as_bytes())?;
                file.keep()?;
                if app.json {
                    output::json(&json!({"path": path.to_string_lossy()}))?;
                } else {
                    output::note(&format!("Wrote {}.", path.display()));
                }
            }
        }
        Ok(Answer::Yes)
    }
}
