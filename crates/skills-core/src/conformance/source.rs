//! The contract of a [`SkillSource`].

use std::collections::HashSet;

use crate::{Scan, Severity, SkillSource};

/// Checks that `source` finds usable skills, the same ones twice, and serves their resources.
///
/// # Panics
///
/// With the name of the source or skill that breaks the contract.
pub async fn source(source: &dyn SkillSource) {
    let name = source.name();
    assert!(!name.trim().is_empty(), "a source needs a name");
    let scan = async || source.scan().await.unwrap_or_else(|e| panic!("{name} cannot scan: {e}"));
    let first = scan().await;
    let second = scan().await;

    if let Some(error) = first.problems.iter().find(|p| p.severity == Severity::Error) {
        panic!("{name} reports an error: {error}");
    }
    assert!(!first.skills.is_empty(), "{name} found no skills");
    let versions = |scan: &Scan| -> Vec<_> {
        scan.skills.iter().map(|skill| (skill.name().clone(), skill.digest())).collect()
    };
    assert_eq!(versions(&first), versions(&second), "{name} gave other skills the second time");

    let mut names = HashSet::new();
    for skill in &first.skills {
        let label = skill.name();
        assert!(names.insert(label), "{name} has two skills called {label}");
        assert!(!skill.description().is_empty(), "{label} has no description");
        assert!(skill.exact_body().is_some(), "the text of {label} does not match its digest");
        for path in skill.resources() {
            if let Err(error) = skill.resource(&path) {
                panic!("{label} lists a resource that it cannot serve: {error}");
            }
        }
    }
}
