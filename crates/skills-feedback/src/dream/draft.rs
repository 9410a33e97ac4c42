//! Turns a model's reply into a change.

use std::collections::BTreeSet;

use skills_core::{
    ANTI_PATTERNS, Authorship, Catalog, Change, Edit, Entry, Origin, SkillName,
    format::{self, Revision},
    overlap, text,
};

use super::{
    Pass,
    candidate::{Candidate, root},
    lessons, proof,
    question::Reply,
    repetition,
};
use crate::Feedback;

const MAX_DESCRIPTION_CHARS: usize = 1024;

/// The change that archives an unused skill.
pub(super) fn prune(candidate: &Candidate) -> Change {
    let edits = candidate.skills.iter().map(|entry| delete(entry, None)).collect();
    Change::new(Origin::Dream, format!("prune: {}", candidate.reason), edits)
}

/// The change that a reply stands for, or what is wrong with it. Its first edit has the new text.
pub(super) fn change(
    catalog: &Catalog,
    candidate: &Candidate,
    reply: &Reply,
) -> Result<Change, String> {
    let description = text::one_line(&reply.description);
    let body = reply.body.trim();
    if description.is_empty() || body.is_empty() {
        return Err("it has no description or no body".into());
    }
    if description.chars().count() > MAX_DESCRIPTION_CHARS {
        return Err("its description is over 1,024 characters".into());
    }
    if body.starts_with("---") {
        return Err("its body has frontmatter".into());
    }
    let mut revision = Revision::new(description, body);
    if candidate.pass == Pass::AntiPattern
        || candidate.skills.first().is_some_and(|skill| skill.is_anti_pattern())
    {
        let earlier = candidate.skills.iter().flat_map(|skill| lessons::cited(skill.body()));
        let new = candidate.evidence.iter().filter(|_| candidate.pass == Pass::AntiPattern);
        let ids: BTreeSet<_> = earlier.chain(new.map(|feedback| feedback.id)).collect();
        if !ids.is_empty() {
            let rule = lessons::without_source_line(body);
            revision.body = Some(format!("{rule}\n\n{}", lessons::source_line(&ids)));
        }
    }

    let edits = match (candidate.pass, candidate.skills.as_slice()) {
        (Pass::Parent, children) => vec![parent(catalog, children, reply, revision)?],
        (Pass::Repetition, _) => vec![from_repetition(catalog, candidate, reply, revision)?],
        (_, []) if reply.name.starts_with("avoid-") => {
            vec![create(catalog, &reply.name, Some(ANTI_PATTERNS), &revision)?]
        }
        (_, []) => return Err("the name of an anti-pattern starts with `avoid-`".into()),
        (_, [first, ..]) if first.name() != reply.name.as_str() => {
            return Err(format!(
                "it names {:?} instead of {}",
                text::shorten(&reply.name, 64),
                first.name()
            ));
        }
        (_, [kept, gone]) => merge(catalog, kept, gone, revision)?,
        (_, [skill, ..]) => {
            is_progress(candidate, skill, reply)?;
            vec![update(skill, &revision)?]
        }
    };
    proof::check(candidate, reply)?;

    let mut reason = format!("{}: {}", candidate.pass, candidate.reason);
    if !candidate.evidence.is_empty() {
        let ids: Vec<_> = candidate.evidence.iter().map(|f| format!("#{}", f.id)).collect();
        reason += &format!(" (feedback {})", ids.join(", "));
    }
    // Nobody asked for such a skill, so a person always sees it first.
    let is_guess = candidate.pass == Pass::Repetition;
    if is_guess {
        reason += &format!(" (lessons {})", repetition::ids(&candidate.messages));
    }
    let is_persons = |edit: &Edit| {
        catalog.get(target(edit)).is_some_and(|entry| entry.notes.authorship != Authorship::Agent)
    };
    let is_members = candidate.evidence.iter().any(|feedback| {
        let asker = feedback.exchange.iter().map(|exchange| &exchange.speaker);
        asker.chain([&feedback.speaker]).any(|speaker| !speaker.may_write())
    });
    let mut change = Change::new(Origin::Dream, reason, edits);
    change.needs_review = is_guess || is_members || change.edits.iter().any(is_persons);
    Ok(change)
}

/// The skill that an edit is about.
pub(super) fn target(edit: &Edit) -> &str {
    match edit {
        Edit::Create { name, .. } | Edit::Update { name, .. } | Edit::Delete { name, .. } => name,
        _ => "",
    }
}

fn is_progress(candidate: &Candidate, skill: &Entry, reply: &Reply) -> Result<(), &'static str> {
    let old = skill.body();
    let new = reply.body.trim();
    let mends = candidate.evidence.iter().any(Feedback::is_complaint);
    match candidate.pass {
        _ if old == new && skill.description() == reply.description => Err("it changes nothing"),
        Pass::Expand if new.len() <= old.len() => Err("it is no longer than the original"),
        Pass::Optimize if !mends && new.len() >= old.len() => {
            Err("it is no shorter than the original")
        }
        _ => Ok(()),
    }
}

fn parent(
    catalog: &Catalog,
    children: &[Entry],
    reply: &Reply,
    mut revision: Revision,
) -> Result<Edit, String> {
    if let Some(child) = children.iter().find(|child| !reply.body.contains(child.name().as_str())) {
        return Err(format!("it does not say when to use {}", child.name()));
    }
    revision.see_also = Some(children.iter().map(|child| child.name().to_string()).collect());
    let shared =
        children[0].category().filter(|c| children.iter().all(|e| e.category() == Some(c)));
    create(catalog, &reply.name, shared, &revision)
}

fn from_repetition(
    catalog: &Catalog,
    candidate: &Candidate,
    reply: &Reply,
    mut revision: Revision,
) -> Result<Edit, String> {
    // Its skill may have been written since the messages were.
    let entries: Vec<_> = catalog.entries().iter().collect();
    if let Some(similar) = overlap::closest_by_heading(&entries, &reply.name, &reply.description) {
        return Err(format!("{} covers much the same", similar.name()));
    }
    let source = repetition::source_line(&candidate.messages);
    revision.body = Some(format!("{}\n\n{source}", reply.body.trim()));
    create(catalog, &reply.name, None, &revision)
}

/// Rewrites `kept` so that the names of `gone` load it, and points others' links at it.
fn merge(
    catalog: &Catalog,
    kept: &Entry,
    gone: &Entry,
    mut revision: Revision,
) -> Result<Vec<Edit>, String> {
    let stays = kept.name().to_string();
    let goes = gone.name().to_string();
    let aliases = [&kept.meta().aliases[..], std::slice::from_ref(&goes), &gone.meta().aliases];
    revision.aliases = Some(distinct(aliases.concat(), &[&stays]));
    let links = [&kept.meta().see_also[..], &gone.meta().see_also].concat();
    revision.see_also = Some(distinct(links, &[&stays, &goes]));
    let mut edits = vec![update(kept, &revision)?, delete(gone, Some(kept.name().clone()))];

    // One change writes one folder. A link from elsewhere still works, through the alias.
    for other in catalog.entries().iter().filter(|other| {
        other.meta().see_also.contains(&goes)
            && other.notes.authorship != Authorship::ReadOnly
            && (other.path().is_none() || root(other) == root(kept))
            && ![kept.name(), gone.name()].contains(&other.name())
    }) {
        let links = other.meta().see_also.iter().map(|to| if *to == goes { &stays } else { to });
        let mut relinked = Revision::default();
        relinked.see_also = Some(distinct(links.cloned().collect(), &[]));
        edits.push(update(other, &relinked)?);
    }
    Ok(edits)
}

fn distinct(mut names: Vec<String>, except: &[&String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.retain(|name| !except.contains(&name) && seen.insert(name.clone()));
    names
}

fn create(
    catalog: &Catalog,
    name: &str,
    category: Option<&str>,
    revision: &Revision,
) -> Result<Edit, String> {
    let name = SkillName::portable(name).map_err(|error| error.to_string())?;
    if catalog.resolve(&name).is_some() {
        return Err(format!("there is a skill {name} already"));
    }
    let text = format::compose(&name, revision);
    Ok(Edit::Create { name, category: category.map(str::to_owned), text })
}

fn update(skill: &Entry, revision: &Revision) -> Result<Edit, String> {
    let text = format::revise(skill.name(), skill.text(), revision).map_err(|p| p.to_string())?;
    Ok(Edit::Update { name: skill.name().clone(), base: skill.digest(), text })
}

fn delete(skill: &Entry, successor: Option<SkillName>) -> Edit {
    Edit::Delete { name: skill.name().clone(), base: skill.digest(), successor }
}
