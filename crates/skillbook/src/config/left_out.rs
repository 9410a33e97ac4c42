//! Names the keys that have no effect, because their part was left out of this build.

use skills_core::Problem;
use toml::de::DeTable;

use super::keys;

/// Each key or whole table that only an optional part reads, with that part's feature.
const NEEDS: &[(&str, &str)] = &[
    ("write_to", "registry"),
    ("repos_dir", "registry"),
    ("consent", "registry"),
    ("feedback", "feedback"),
    ("dream", "feedback"),
    ("addons.memory", "memory"),
    ("memory", "memory"),
    ("model", "model"),
    ("recall.semantic", "semantic"),
    ("recall.model", "semantic"),
];

/// Those of these features that this build lacks.
pub(super) fn features() -> Vec<&'static str> {
    let all = [
        ("registry", cfg!(feature = "registry")),
        ("feedback", cfg!(feature = "feedback")),
        ("memory", cfg!(feature = "memory")),
        ("model", cfg!(feature = "model")),
        ("semantic", cfg!(feature = "semantic")),
    ];
    all.into_iter().filter(|(_, is_built)| !is_built).map(|(feature, _)| feature).collect()
}

/// A warning for each key or table of a file that needs one of the `lacking` features.
pub(super) fn warnings(table: &DeTable<'_>, text: &str, lacking: &[&str]) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (offset, key) in keys::written(table) {
        let Some((_, feature)) = NEEDS.iter().find(|(needy, _)| *needy == key) else { continue };
        if lacking.contains(feature) {
            let cause = format!("`{key}` has no effect: this build lacks the feature `{feature}`");
            let help = format!("use a build with the feature `{feature}`, or remove the setting");
            let warning = Problem::warning("feature-left-out", cause, help);
            warnings.push(warning.on_line(keys::line_at(text, offset)));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_of_a_lacking_feature_are_named() {
        let text =
            "write_to = 'folder'\n[recall]\nlimit = 1\nsemantic = true\n[dream]\nmax_calls = 1";
        let table = DeTable::parse(text).unwrap();
        let warnings = warnings(table.get_ref(), text, &["feedback", "semantic"]);
        let named: Vec<_> = warnings.iter().map(|it| (it.line, it.message.as_str())).collect();
        assert_eq!(
            named,
            [
                (
                    Some(4),
                    "`recall.semantic` has no effect: this build lacks the feature `semantic`"
                ),
                (Some(5), "`dream` has no effect: this build lacks the feature `feedback`"),
            ]
        );
    }

    #[test]
    fn every_build_knows_the_keys_of_every_part() {
        let known = keys::known();
        for (key, _) in NEEDS {
            assert!(known.iter().any(|known| known == key), "{key}");
        }
    }
}
