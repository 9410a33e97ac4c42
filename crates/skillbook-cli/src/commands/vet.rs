//! `skillbook vet`

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use console::style;
use serde_json::json;
use skillbook::skills_supply::vet::{self, Finding, Severity, Vetted};
use skills_core::text::{counted, one_line};

use crate::{app::App, exit::Outcome, output, progress};

#[derive(Debug, clap::Args)]
pub(crate) struct Vet {
    /// Skills, or folders of them, to vet [default: all of your skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a SARIF 2.1.0 log, for code scanning
    #[arg(long)]
    sarif: bool,
}

impl Vet {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let Vetted { skills, mut findings, .. } =
            progress::during("Vetting", self.vet(app)).await?;
        if self.sarif {
            // Code scanning knows files by their path in the repository.
            for finding in &mut findings {
                finding.path = output::short_path(Path::new(&finding.path)).display().to_string();
            }
            output::json(&vet::sarif(&findings))?;
        } else if app.json {
            output::json(&json!({"findings": findings, "vetted": skills}))?;
        } else {
            print(&findings)?;
            output::text(&summary(skills, &findings))?;
        }
        Ok((count(&findings, Severity::High) == 0).into())
    }

    async fn vet(&self, app: &App) -> Result<Vetted> {
        if self.paths.is_empty() {
            let catalog = app.open().await?.catalog().await;
            output::failures(catalog.problems());
            return Ok(vet::vet_catalog(&catalog));
        }
        let mut vetted = Vetted::default();
        for path in &self.paths {
            let found =
                vet::vet_path(path).with_context(|| format!("cannot vet {}", path.display()))?;
            vetted.skills += found.skills;
            vetted.findings.extend(found.findings);
        }
        Ok(vetted)
    }
}

fn print(findings: &[Finding]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for finding in findings {
        let label = style(format!("{}[{}]", finding.severity, finding.code)).bold();
        let label = match finding.severity {
            Severity::High => label.red(),
            Severity::Medium => label.yellow(),
            Severity::Low => label,
        };
        writeln!(out, "{label}: {} {}", one_line(&finding.skill), finding.message)?;
        let path = output::short_path(Path::new(&finding.path)).to_string_lossy();
        writeln!(out, "  --> {}:{}", one_line(&path), finding.line)?;
    }
    out.flush()
}

fn summary(skills: usize, findings: &[Finding]) -> String {
    let skills = counted(skills, "skill");
    if findings.is_empty() {
        return format!(
            "Vetted {skills}: no findings. That is no guarantee that nothing is wrong."
        );
    }
    let high = count(findings, Severity::High);
    let medium = count(findings, Severity::Medium);
    let low = count(findings, Severity::Low);
    format!("Vetted {skills}: {high} high, {medium} medium, {low} low.")
}

fn count(findings: &[Finding], severity: Severity) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}
