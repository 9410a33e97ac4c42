//! Which findings are new, and which of those stop a skill.

use std::collections::{BTreeSet, HashMap, HashSet};

use skills_core::{Digest, format};

use crate::{
    files::Files,
    vet::{self, Finding, Severity},
};

/// The findings in `after` that `before` does not have. Those were accepted once, or are the
/// user's own.
pub(crate) fn new_findings(skill: &str, before: &Files, after: &Files) -> Vec<Finding> {
    let accepted: HashSet<_> = vet_files(skill, before).into_iter().map(|(it, _)| it).collect();
    let found = vet_files(skill, after).into_iter();
    found.filter(|(identity, _)| !accepted.contains(identity)).map(|(_, it)| it).collect()
}

/// The high findings that `allow` does not name, each as `skill:code`.
pub(crate) fn not_allowed(findings: &[Finding], allow: &[String]) -> Vec<String> {
    let mut names = BTreeSet::new();
    for finding in findings.iter().filter(|finding| finding.severity == Severity::High) {
        let name = format!("{}:{}", finding.skill, finding.code);
        if !allow.contains(&name) && !allow.contains(&finding.code) {
            names.insert(name);
        }
    }
    names.into_iter().collect()
}

/// What makes a finding the same one in another version, where its line may have moved.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    path: String,
    severity: Severity,
    message: String,
    /// Of its whole line, since a message quotes only the start.
    content: Option<Digest>,
}

fn vet_files(skill: &str, files: &Files) -> Vec<(Identity, Finding)> {
    let mut digests_by_path = HashMap::new();
    let mut identified = Vec::new();
    for finding in vet::vet(skill, files.iter().map(|(path, file)| (path, &file.bytes))) {
        let digests = digests_by_path.entry(finding.path.clone()).or_insert_with(|| {
            files.get(&finding.path).map(|file| line_digests(&file.bytes)).unwrap_or_default()
        });
        let identity = Identity {
            path: finding.path.clone(),
            severity: finding.severity,
            message: finding.message.clone(),
            content: digests.get(finding.line.saturating_sub(1)).or(digests.first()).copied(),
        };
        identified.push((identity, finding));
    }
    identified
}

/// A finding about a whole file is on its first line, so there the whole file counts.
fn line_digests(bytes: &[u8]) -> Vec<Digest> {
    let mut digests = vec![Digest::of(bytes)];
    if let Some(text) = format::exact_text(bytes) {
        digests.extend(text.lines().skip(1).map(Digest::of));
    }
    digests
}
