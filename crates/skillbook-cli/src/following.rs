//! Has the hosts follow a change to the library, since they read the skills' folders themselves.
//!
//! The change is made by then, so what fails here is a warning. Only a host that Skillbook is set
//! up in has its files touched.

use anyhow::Result;
use skillbook::Skillbook;
use skillbook_hosts::{Host, link_written_skills, setup::Hiding};
use skills_core::{Catalog, Lookup, Scope};

use crate::output;

/// A skill, and where it is disabled.
struct Disabling {
    name: String,
    everywhere: bool,
    in_project: bool,
}

/// Lets the hosts find the skills that an agent has written.
pub(crate) async fn written_skills(book: &Skillbook) {
    let environment = book.environment();
    for &host in skillbook_hosts::ALL {
        if host.link_folder(environment, None).is_some() && host.diagnose(environment).is_set_up() {
            output::asides(&link_written_skills(host, book).await.err());
        }
    }
}

/// Hides from these hosts each of the skills `names` that is disabled, and shows the others again.
pub(crate) async fn disabled_skills(
    book: &Skillbook,
    hosts: &[&'static dyn Host],
    names: &[String],
) {
    let Ok(records) = book.changes().registry().snapshot().await else { return };
    let catalog = book.catalog().await;
    let mut skills = Vec::new();
    for name in names {
        let name = match catalog.find(name) {
            Lookup::Found(entry) | Lookup::Disabled(entry) => entry.name().to_string(),
            _ => name.clone(),
        };
        let listed = records.disabled().filter(|(listed, _)| **listed == *name);
        let scopes: Vec<_> = listed.map(|(_, scope)| scope).collect();
        let everywhere = scopes.contains(&&Scope::USER);
        let in_project = scopes.iter().any(|scope| **scope != Scope::USER);
        skills.push(Disabling { name, everywhere, in_project });
    }
    for &host in hosts {
        if let Err(error) = update_hiding(host, book, &catalog, &skills) {
            output::warning(&format!("{} was not told: {error:#}", host.name()));
        }
    }
}

fn update_hiding(
    host: &'static dyn Host,
    book: &Skillbook,
    catalog: &Catalog,
    skills: &[Disabling],
) -> Result<()> {
    let diagnosis = host.diagnose(book.environment());
    if !diagnosis.is_installed && !diagnosis.is_set_up() {
        return Ok(());
    }
    let mut hiding = Hiding::new(host, book.environment())?;
    for Disabling { name, everywhere, in_project } in skills {
        for (is_disabled, in_project) in [(*everywhere, false), (*in_project, true)] {
            if !is_disabled {
                hiding.show(name, in_project)?;
                continue;
            }
            let Lookup::Disabled(entry) = catalog.find(name) else { continue };
            if !hiding.is_needed_for(entry) {
                continue;
            }
            let still = format!("{} still lists {name}", host.name());
            if !diagnosis.is_set_up() {
                output::warning(&format!("{still}, until you run `skillbook setup {}`", host.id()));
            } else if !hiding.hide(entry, in_project)? {
                let place = if in_project { " in one project" } else { "" };
                output::warning(&format!("{still}, and Skillbook cannot hide it there{place}"));
            }
        }
    }
    for step in hiding.apply()? {
        let done = if step.is_removal { "Shown again to" } else { "Hidden from" };
        output::note(&format!("{done} {}, in {}.", host.name(), step.path.display()));
    }
    Ok(())
}
