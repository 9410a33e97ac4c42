use skills_core::MachineProbe;

use crate::read;

struct Linux;

impl MachineProbe for Linux {
    fn has_program(&self, name: &str) -> bool {
        name == "sh"
    }

    fn has_variable(&self, name: &str) -> bool {
        name == "HOME"
    }

    fn os(&self) -> &str {
        "linux"
    }
}

fn needs(yaml: &str) -> String {
    let availability = read(yaml).0.meta().requires.check(&Linux);
    availability.missing().map(ToString::to_string).unwrap_or_default()
}

#[test]
fn the_report_names_what_is_missing() {
    assert_eq!(
        needs("requires: {bins: [sh, jq], anyBins: [a, b], env: [HOME, TOKEN], os: darwin}"),
        "`jq` on PATH, one of `a`, `b` on PATH, the variable TOKEN, darwin"
    );
    assert_eq!(needs("requires: {bins: sh, anyBins: [a, sh], os: [Darwin, Linux]}"), "");
}

#[test]
fn any_vendor_and_any_spelling_counts() {
    for yaml in [
        "metadata:\n  requires:\n    bins: jq",
        "metadata:\n  acme:\n    requires:\n      bins: [jq]",
        r#"metadata: '{"acme": {"requires": {"bins": ["jq"]}}}'"#,
        "metadata:\n  requires: '{\"bins\": [\"jq\"]}'",
    ] {
        assert_eq!(needs(yaml), "`jq` on PATH", "{yaml}");
    }
}

#[test]
fn what_cannot_be_checked_does_not_block() {
    assert_eq!(needs("requires:\n  config: [browser]\nplatforms: [claude-code, cursor]"), "");
    assert_eq!(needs("platforms: [macos]"), "macos");
}

#[test]
fn always_has_two_meanings() {
    assert!(read("always: 'true'").0.meta().always);
    assert!(read("metadata: {nanobot: {always: true}}").0.meta().always);
    let waived = "metadata: {openclaw: {always: true, os: [win32], requires: {bins: [jq]}}}";
    assert!(!read(waived).0.meta().always);
    assert_eq!(needs(waived), "win32");
}

#[test]
#[allow(deprecated)]
fn a_probe_written_for_the_former_name_still_serves() {
    struct Bare;

    impl skills_core::Host for Bare {
        fn has_program(&self, _: &str) -> bool {
            false
        }

        fn has_variable(&self, _: &str) -> bool {
            false
        }

        fn os(&self) -> &str {
            "linux"
        }
    }

    let skill =
        skills_core::Skill::from_text("plot", "---\nrequires: {bins: [gnuplot]}\n---\nPlot.");
    let host: &dyn skills_core::Host = &Bare;
    let availability = skill.unwrap().meta().requires.check(host);
    assert_eq!(availability.missing().unwrap().bins, ["gnuplot"]);
}
