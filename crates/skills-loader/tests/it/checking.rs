//! What `check` tells an author.

use std::{collections::BTreeSet, fs, path::Path, sync::Arc};

use skills_core::{Layer, Scope};
use skills_loader::{
    Environment, Loader,
    check::{CODES, Check, Code},
};
use walkdir::WalkDir;

use crate::fixture::tree;

const GOOD: &str = "name: deploy\ndescription: Use when shipping a release to production";

/// The problems of `deploy/SKILL.md`, as `code:line`.
fn found(check: Check, text: &str) -> Vec<String> {
    let tree = tree("//- deploy/references/a plan.md");
    tree.write("deploy/SKILL.md", text);
    let problems = tree.problems(&check.paths([tree.path("deploy")]).problems);
    problems.iter().map(|problem| problem.replace(" deploy/SKILL.md", "")).collect()
}

fn lints(frontmatter: &str, body: &str) -> Vec<String> {
    found(Check::new(), &format!("---\n{frontmatter}\n---\n{body}\n"))
}

fn strict(frontmatter: &str) -> Vec<String> {
    found(Check::new().strict(true), &format!("---\n{frontmatter}\n---\nTag it.\n"))
}

#[test]
fn a_description_must_say_something() {
    for vague in ["Deploy", "A helpful skill for deploy tasks", "'TODO: describe what it does'"] {
        assert_eq!(lints(&format!("description: {vague}"), ""), ["vague-description:2"], "{vague}");
    }
    for telling in ["TODO lists for a team", "发布新版本时使用", "Ship releases"] {
        assert!(lints(&format!("description: {telling}"), "").is_empty(), "{telling}");
    }
    assert_eq!(lints("description: ''", "Tag it."), ["missing-description:2"]);
}

#[test]
fn two_descriptions_must_differ() {
    let tree = tree("");
    let descriptions = ["Use when formatting C code.", "formatting C CODE", "Formatting C++ code"];
    for (name, description) in ["a", "b", "c"].into_iter().zip(descriptions) {
        tree.write(&format!("{name}.md"), format!("---\ndescription: {description}\n---\n"));
    }
    let report = Check::new().paths([tree.path("")]);
    assert_eq!(tree.problems(&report.problems), ["duplicate-description b.md:2"]);
}

#[test]
fn links_to_bundled_files_must_lead_somewhere() {
    let body = "[gone](references/gone.md#top)\n```\npython {baseDir}/scripts/run.py --all\n```";
    assert_eq!(lints(GOOD, body), ["dead-link:5", "dead-link:7"]);

    let body = "[a](references/a%20plan.md) [b](https://example.org/b.md) [c](#top) [d](url) \
        [e](docs/{name}.md) `[f](code.md)` <a@example.org> {baseDir}/references/.";
    assert_eq!(lints(GOOD, body), [""; 0]);
}

#[test]
fn a_related_skill_must_exist_though_it_need_not_be_checked() {
    let tree = tree("//- rollback/SKILL.md");
    tree.write(
        "deploy/SKILL.md",
        format!("---\n{GOOD}\nsee_also: rollback, built-in, gone\n---\n"),
    );
    let report = Check::new().known(["built-in"]).paths([tree.path("deploy/SKILL.md")]);
    assert_eq!(tree.problems(&report.problems), ["dead-see-also deploy/SKILL.md:4"]);
    assert!(report.problems[0].message.contains("`gone`"));
}

#[test]
fn a_credential_fails_the_check_and_is_not_repeated() {
    let token = ["ghp_", "9fQ2xLm7Rt4Vb8Nc1Zk6Hs3Wd5Yj0Pa7Ue2G"].concat();
    let tree = tree("");
    tree.write(
        "deploy.md",
        format!("---\n{GOOD}\n---\nUse {token}\nor ghp_your_token_goes_here_now"),
    );
    let report = Check::new().paths([tree.path("deploy.md")]);
    assert_eq!(tree.problems(&report.problems), ["credential deploy.md:5"]);
    assert!(!report.passed && !format!("{report:?}").contains(&token));
}

#[test]
fn a_long_always_on_body_and_hidden_text_are_reported() {
    let long = "Tag it first. ".repeat(400);
    assert_eq!(lints(&format!("{GOOD}\nalways: true"), &long), ["long-always-on:4"]);
    assert!(lints(GOOD, &long).is_empty());
    assert_eq!(lints(GOOD, "Tag it.\nThen\u{202e} push."), ["hidden-text:6"]);
}

#[tokio::test]
async fn requirements_are_checked_in_a_catalog_but_not_on_paths() {
    let tree = tree("");
    tree.write("deploy.md", format!("---\n{GOOD}\nrequires:\n  bins: [kubectl]\n---\n"));
    let loader = Loader::new().source(Layer::User, Scope::USER, tree.folder(""));
    let catalog = loader.host(Arc::new(Environment::new(tree.path("")))).load().await;
    let report = Check::new().catalog(&catalog);
    assert_eq!(tree.problems(&report.problems), ["unmet-requirement deploy.md:4"]);
    assert_eq!(Check::new().paths([tree.path("")]).problems, []);
}

#[test]
fn paths_that_overlap_are_checked_once_and_those_without_skills_are_named() {
    let tree = tree("//- skills/deploy/SKILL.md\n//- docs/README.md");
    let paths = ["skills", "skills/deploy", "skills/deploy/SKILL.md", "docs", "absent"];
    let report = Check::new().paths(paths.map(|path| tree.path(path)));
    assert_eq!(report.skills, 1);
    assert_eq!(
        tree.problems(&report.problems),
        ["missing-folder absent", "no-skills docs", "missing-description skills/deploy/SKILL.md"]
    );
}

#[test]
fn namesakes_among_the_paths_clash() {
    let tree = tree("//- web/deploy/SKILL.md\n//- mobile/deploy/SKILL.md");
    let check = Check::new().allow("missing-description").unwrap();
    let report = check.paths([tree.path("mobile/deploy"), tree.path("web/deploy")]);
    assert_eq!(tree.problems(&report.problems), ["name-clash web/deploy/SKILL.md"]);
}

#[test]
fn a_warning_fails_only_a_strict_check_unless_it_is_allowed() {
    let tree = tree("");
    tree.write("deploy/SKILL.md", format!("---\n{GOOD}\n---\n[plan](plan.md)"));
    let passes = |check: Check| check.paths([tree.path("")]).passed;
    assert!(passes(Check::new()));
    assert!(!passes(Check::new().strict(true)));
    assert!(passes(Check::new().strict(true).allow("dead-link").unwrap()));
    assert!(Check::new().allow("deadlink").unwrap_err().to_string().contains("`dead-link`"));
}

#[test]
fn strict_holds_a_skill_to_the_specification() {
    let with = |more: &str| strict(&format!("{GOOD}\n{more}"));
    assert!(with("license: MIT\nmetadata:\n  version: 1.0\n  json: '{\"a\": [1]}'").is_empty());
    assert!(with("compatibility: >\n  [any] host,\n  key: {value}").is_empty());
    assert_eq!(with("always: true"), ["spec-key:4"]);
    assert_eq!(with("metadata:\n  tags:\n    - a"), ["spec-value:4"]);
    assert_eq!(with("metadata: {a: b}"), ["spec-yaml:4"]);
    assert_eq!(with(&format!("compatibility: {}", "x".repeat(501))), ["spec-value:4"]);
    assert_eq!(strict(&GOOD.replace("deploy", "Deploy")), ["spec-name:2"]);
    assert_eq!(strict(&format!("{GOOD}{}", " again".repeat(200))), ["spec-description:3"]);
    let with_mark = format!("\u{feff}---\n{GOOD}\n---\n");
    assert_eq!(found(Check::new().strict(true), &with_mark), ["spec-frontmatter:1"]);
}

#[test]
fn a_fix_touches_no_other_byte() {
    let tree = tree("");
    let text = |value| format!("\u{feff}---\r\n# note\r\ndescription: {value}\r\n---\r\nTag it.  ");
    tree.write("deploy/SKILL.md", text("Use when: shipping releases"));
    let check = || Check::new().paths([tree.path("")]);

    assert_eq!(check().fix().files, [tree.path("deploy/SKILL.md")]);
    let fixed = fs::read_to_string(tree.path("deploy/SKILL.md")).unwrap();
    assert_eq!(fixed, text("\"Use when: shipping releases\""));
    assert_eq!(check().problems, []);
    assert_eq!(fs::read_dir(tree.path("deploy")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_permissions_and_respects_a_read_only_file() {
    use std::os::unix::fs::PermissionsExt;
    let tree = tree("//- skills/linked.md -> ../store.md");
    for (path, mode) in [("store.md", 0o640), ("skills/locked.md", 0o444)] {
        tree.write(path, "---\ndescription: Use when: late\n---\n");
        fs::set_permissions(tree.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }
    let fixed = Check::new().paths([tree.path("skills")]).fix();
    assert_eq!(fixed.files, [tree.path("skills/linked.md")]);
    assert_eq!(tree.problems(&fixed.problems), ["fix-failed skills/locked.md"]);
    assert!(tree.path("skills/linked.md").is_symlink());
    assert_eq!(tree.path("store.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn every_code_that_is_reported_is_listed_and_every_listed_code_is_documented() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut reported = BTreeSet::new();
    for source in ["skills-loader/src", "skills-core/src"] {
        for file in WalkDir::new(crates.join(source)).into_iter().flatten() {
            let text = fs::read_to_string(file.path()).unwrap_or_default();
            let calls = ["::error(", "::warning("].iter().flat_map(|call| text.split(call).skip(1));
            let codes =
                calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
            reported.extend(codes.map(str::to_owned));
        }
    }
    assert!(reported.contains("dead-link") && reported.contains("empty-file"));
    reported.retain(|code| Code::named(code).is_err());
    assert_eq!(reported, BTreeSet::new());

    let manual = fs::read_to_string(crates.join("../docs/writing-skills.md")).unwrap();
    for code in CODES {
        assert!(manual.contains(&format!("| `{}` | {} |", code.name, code.meaning)), "{code:?}");
    }
}

#[test]
fn namesakes_clash_only_within_one_plugin() {
    let tree = tree(
        r#"
        //- .claude-plugin/marketplace.json
        {"plugins": [
            {"source": "./listed"},
            {"source": "./", "skills": ["./shared/one/review"]},
            {"source": "./", "skills": ["./shared/two/review"]}
        ]}
        //- go/.claude-plugin/plugin.json
        //- go/skills/review/SKILL.md
        //- python/.codex-plugin/plugin.json
        //- python/skills/a/review/SKILL.md
        //- python/skills/b/review/SKILL.md
        //- listed/skills/review/SKILL.md
        //- shared/one/review/SKILL.md
        //- shared/two/review/SKILL.md
        //- loose/review/SKILL.md
        "#,
    );
    let report = Check::new().allow("missing-description").unwrap().paths([tree.path("")]);
    assert_eq!(tree.problems(&report.problems), ["name-clash python/skills/b/review/SKILL.md"]);
    assert_eq!(report.skills, 7);
}

#[test]
fn links_are_found_in_every_part_of_a_long_body_but_not_in_its_code() {
    let code = "[in code](code.md)\n".repeat(10_000);
    let body = format!("[first](a.md)\n```\n{code}```\n[last](b.md)");
    assert_eq!(lints(GOOD, &body), ["dead-link:5", "dead-link:10008"]);
}
