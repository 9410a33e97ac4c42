//! `skillbook setup`

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skillbook::{Environment, Role, Skillbook, State, skills_sql::Database};
use skillbook_hosts::{
    Host,
    setup::{self, CopyStep, Part, Plan, Step},
};
use tokio::time::timeout;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    following, host, output,
};

const STATE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// The agent to set up, with the global options that you give here [default: all installed]
    #[arg(value_parser = host::parser())]
    host: Option<&'static dyn Host>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take Skillbook's entries out again, and restore the settings that it changed
    #[arg(long)]
    remove: bool,
    /// Give the agent Skillbook's memory too, beside its own
    #[arg(long, conflicts_with = "remove")]
    memory: bool,
    /// Shrink the agent's own listing of skills; each can still be called
    #[arg(long)]
    lean: bool,
    /// Write the project's files, which a team can commit, and not your own
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    offer: super::embed::Offer,
    #[command(flatten)]
    history: super::learn::Offer,
}

impl Setup {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        if !self.remove {
            // The hook would swallow a mistake in the settings on every prompt.
            app.open().await?;
        }
        // No host's files are touched unless all can be understood.
        let request = self.request(app)?;
        let hosts = self.hosts(&request.environment)?;
        let mut plans = Vec::new();
        for &host in &hosts {
            plans.push((host, request.plan(host)?));
        }
        let copy = request.copy_step(&hosts);

        for (host, plan) in &plans {
            if !self.dry_run {
                plan.apply()?;
            }
            if !app.json {
                self.print(plan)?;
            }
            if !self.remove {
                self.follow_up(app, *host, plan).await;
            }
        }
        let copy = copy.and_then(|copy| self.unless_failed(copy));
        if app.json {
            let describe = |(host, plan): &(_, _)| self.document(*host, plan, copy.as_ref());
            match &plans.iter().map(describe).collect::<Vec<_>>()[..] {
                [document] if self.host.is_some() => output::json(document)?,
                documents => output::json(&json!({"hosts": documents}))?,
            }
        } else if let Some(copy) = &copy {
            self.print_copy(copy)?;
        }
        if self.remove {
            return Ok(Answer::Yes);
        }
        for (host, _) in plans {
            self.history.make(app, host, self.dry_run).await?;
        }
        self.offer.make(app, self.dry_run).await
    }

    /// The host that was named, or else those that are installed.
    fn hosts(&self, environment: &Environment) -> Result<Vec<&'static dyn Host>> {
        if let Some(host) = self.host {
            return Ok(vec![host]);
        }
        let mut hosts = skillbook_hosts::ALL.to_vec();
        hosts.retain(|host| {
            let diagnosis = host.diagnose(environment);
            diagnosis.is_installed || diagnosis.is_set_up()
        });
        let known: Vec<_> = skillbook_hosts::ALL.iter().map(|host| host.id()).collect();
        ensure!(!hosts.is_empty(), "no agent was found here; name one of {}", known.join(", "));
        Ok(hosts)
    }

    /// Does and says what is left once a host's files are written.
    async fn follow_up(&self, app: &App, host: &'static dyn Host, plan: &Plan) {
        if self.lean && plan.steps().iter().all(|step| step.part != Part::Lean) {
            output::warning(&host.lean_advice());
        }
        if let Some(book) = app.opened().filter(|_| !self.dry_run) {
            catch_up(host, book).await;
        }
        if !self.dry_run && plan.steps().iter().any(|step| step.is_change) {
            if plan.setup().options.iter().any(|option| without_password(option) != *option) {
                output::warning("these files now hold the database's URL, with any password in it");
            }
            output::note(&host.after_setup());
        }
    }

    /// The set-up, with the options of this run that the hook and the server need too.
    fn request(&self, app: &App) -> Result<setup::Setup> {
        let mut setup = setup::Setup::new(Environment::current())?;
        setup.remove = self.remove;
        setup.lean = self.lean;
        if self.memory {
            setup.options.push("--memory".into());
        }
        if let Some(agent) = &app.agent {
            setup.options.extend(["--agent".into(), agent.clone()]);
        }
        if app.role != Role::Owner {
            setup.options.extend(["--role".into(), app.role.to_string()]);
        }
        if self.project {
            let setup = setup.for_project();
            warn_of_what_is_personal(app, &setup);
            return Ok(setup);
        }
        for folder in &app.skills {
            setup.add_path_option("--skills", folder)?;
        }
        match app.state.as_deref().map(State::at) {
            Some(State::Folder(folder)) => setup.add_path_option("--state", &folder)?,
            Some(State::Url(url)) => setup.options.extend(["--state".into(), url]),
            _ => {}
        }
        if let Some(file) = &app.config {
            setup.add_path_option("--config", file)?;
        }
        if let Some(speaker) = &app.speaker {
            setup.options.extend(["--speaker".into(), speaker.clone()]);
        }
        Ok(setup)
    }

    fn print(&self, plan: &Plan) -> Result<()> {
        for step in plan.steps() {
            output::text(&self.describe(step))?;
            if let Some(command) = shown_command(plan, step) {
                output::text(&format!("  {command}"))?;
            }
        }
        Ok(())
    }

    /// A copy that cannot be deleted harms no set-up, so that is only a warning.
    fn unless_failed(&self, copy: CopyStep) -> Option<CopyStep> {
        if self.dry_run || copy.reason.is_some() || !copy.path.exists() {
            return Some(copy);
        }
        output::warning(&format!(
            "no agent needs {} any more, but it cannot be deleted; close what still runs it, \
             and delete it",
            copy.path.display()
        ));
        None
    }

    fn print_copy(&self, copy: &CopyStep) -> Result<()> {
        let path = copy.path.display();
        let Some(place) = copy.reason else {
            let verb = if self.dry_run { "Would remove" } else { "Removed" };
            return Ok(output::text(&format!("{verb} the copy of the program at {path}"))?);
        };
        let start = match (copy.is_change, self.dry_run) {
            (true, false) => "Copied the program to",
            (true, true) => "Would copy the program to",
            (false, _) => "The program is already copied to",
        };
        output::text(&format!("{start} {path}"))?;
        output::text(&format!("  This one runs from {place}."))?;
        Ok(output::text("  To upgrade the copy, run `setup` again from the newer version.")?)
    }

    fn document(&self, host: &dyn Host, plan: &Plan, copy: Option<&CopyStep>) -> Value {
        let mut files = Vec::new();
        for step in plan.steps() {
            files.push(json!({
                "part": step.part.to_string(),
                "path": step.path.display().to_string(),
                "changed": step.is_change,
                "command": shown_command(plan, step),
            }));
        }
        let copy = copy.map(|copy| {
            let path = copy.path.display().to_string();
            json!({"path": path, "changed": copy.is_change, "removed": copy.reason.is_none()})
        });
        json!({"host": host.id(), "dry_run": self.dry_run, "files": files, "copy": copy})
    }

    fn describe(&self, step: &Step) -> String {
        let part = step.part;
        let path = step.path.display();
        match (step.is_change, step.is_removal, self.dry_run) {
            (true, false, false) => format!("Registered the {part} in {path}"),
            (true, false, true) => format!("Would register the {part} in {path}"),
            (true, true, false) => format!("Removed the {part} from {path}"),
            (true, true, true) => format!("Would remove the {part} from {path}"),
            (false, false, _) => format!("The {part} is already in {path}"),
            (false, true, _) => format!("The {part} is not in {path}"),
        }
    }
}

/// Tells a host that was just set up of what happened to the library before.
async fn catch_up(host: &'static dyn Host, book: &Skillbook) {
    if book.maintenance().database().is_yet_to_be_made() {
        return;
    }
    let Ok(Ok(records)) = timeout(STATE_TIMEOUT, book.changes().registry().snapshot()).await else {
        output::warning("the state does not answer, so disabled skills were not hidden");
        return;
    };
    let disabled: Vec<_> = records.disabled().map(|(name, _)| name.to_string()).collect();
    following::disabled_skills(book, &[host], &disabled).await;
    following::written_skills(book).await;
}

/// A team's files hold nothing of one person's machine.
fn warn_of_what_is_personal(app: &App, setup: &setup::Setup) {
    if setup.remove {
        return;
    }
    if !app.skills.is_empty()
        || app.state.is_some()
        || app.config.is_some()
        || app.speaker.is_some()
    {
        output::warning(
            "--skills, --state, --config and --speaker are left out of a project's files; \
             name its folders in skillbook.toml",
        );
    }
    if !setup.is_on_path() {
        output::warning(&format!(
            "the project runs `{}`, which is not installed on your PATH",
            setup.program
        ));
    }
}

/// The command that a step registers, as it may be shown.
fn shown_command(plan: &Plan, step: &Step) -> Option<String> {
    let words: Vec<_> = plan.command(step.part)?.iter().map(|it| without_password(it)).collect();
    plan.line(&words).ok()
}

fn without_password(option: &str) -> String {
    match State::at(option) {
        State::Url(url) => {
            Database::postgres(&url).map(|shown| shown.to_string()).unwrap_or_default()
        }
        _ => option.to_owned(),
    }
}
