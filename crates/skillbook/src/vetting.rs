//! Vets what a proposal would write.

use std::cmp::Reverse;

use skills_registry::Proposal;
use skills_supply::vet::{Finding, vet};

/// The findings in each file that a proposal adds or alters, as it would then be. The gravest come
/// first.
pub fn vet_proposal(proposal: &Proposal) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (path, bytes) in &proposal.files {
        findings.extend(vet(skill_at(path, &proposal.change.skills), [(path, bytes)]));
    }
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// Which of a proposal's skills a file belongs to. The dream can change several at once.
fn skill_at<'a>(path: &str, skills: &'a [String]) -> &'a str {
    let path = path.strip_prefix("database:").unwrap_or(path);
    let folders = format!("/{}/", path.strip_suffix(".md").unwrap_or(path));
    // A category can share a skill's name, so the innermost is taken.
    let depth = |skill: &&String| folders.rfind(&format!("/{skill}/"));
    skills.iter().max_by_key(depth).map_or("", String::as_str)
}

#[cfg(test)]
mod tests {
    use super::skill_at;

    #[test]
    fn a_file_belongs_to_the_innermost_skill_on_its_path() {
        let skills = ["deploy", "ops", "coder/notes"].map(String::from);
        assert_eq!(skill_at("ops/deploy/scripts/run.sh", &skills), "deploy");
        assert_eq!(skill_at("ops.md", &skills), "ops");
        assert_eq!(skill_at("database:coder/notes/SKILL.md", &skills), "coder/notes");
    }
}
