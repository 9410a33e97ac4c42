use super::*;

fn parse(text: &str) -> Result<Address> {
    Address::parse(text, tempfile::tempdir().unwrap().path())
}

#[test]
fn each_form_gives_its_source_folder_and_skill() {
    let cases = [
        ("acme/skills", "acme/skills", "", None),
        ("github:acme/skills.git", "acme/skills", "", None),
        ("acme/skills/ops/deploy/#release/2", "acme/skills#release/2", "ops/deploy", None),
        ("acme/skills@deploy", "acme/skills", "", Some("deploy")),
        ("acme/skills#v2@deploy", "acme/skills#v2", "", Some("deploy")),
        ("acme/skills#tool@1.2.0", "acme/skills#tool@1.2.0", "", None),
        ("github.com/acme/skills", "acme/skills", "", None),
        ("https://github.com/acme/skills/?tab=readme", "acme/skills", "", None),
        ("https://github.com/acme/skills/tree/v1/a%20b", "acme/skills#v1", "a b", None),
        ("https://github.com/acme/skills/blob/v1/a/SKILL.md", "acme/skills#v1", "a", None),
        ("gitlab:a/b/c", "https://gitlab.com/a/b/c.git", "", None),
        ("https://git.example/a/b/-/tree/v1/x", "https://git.example/a/b.git#v1", "x", None),
        ("git@git.example:a/b.git#v1", "git@git.example:a/b.git#v1", "", None),
        ("ssh://git@git.example:22/a/b", "ssh://git@git.example:22/a/b", "", None),
    ];
    for (text, source, folder, skill) in cases {
        let address = parse(text).unwrap();
        assert_eq!(address.source.to_string(), source, "{text}");
        assert_eq!(address.folder, folder, "{text}");
        assert_eq!(address.skill.as_deref(), skill, "{text}");
    }
}

#[test]
fn what_git_would_take_for_more_than_a_name_is_refused() {
    let texts = [
        "",
        "--upload-pack=x",
        "-o/x",
        "-oProxyCommand=x:repo",
        "host:-x",
        "ssh://-oProxyCommand=x/repo",
        "ext::true",
        "helper://host/repo",
        "acme/skills#--upload-pack=x",
        "acme/skills#%2Dx",
        "acme/skills#main:other",
        "acme/skills#+main",
        "acme/skills/../../x",
        "./missing",
        "missing.zip",
    ];
    for text in texts {
        assert!(matches!(parse(text), Err(crate::Error::Refused(_))), "{text}");
    }
}

#[test]
fn credentials_are_in_nothing_that_is_shown() {
    let texts = [
        "https://me:hunter2@git.example/a.git",
        "https://hunter2@github.com/acme/skills",
        "https://git.example/a.git?token=hunter2",
        "ssh://me:hunter2@git.example/a.git",
        "https://me:hunter2/x@git.example/a.git",
        "https://me:hunter2#x@git.example/a.git",
        "me:hunter2@git.example/a.git",
        "hunter2@git.example/a.git",
        "ftp://me:hunter2@git.example/a.git",
    ];
    for text in texts {
        let shown = match parse(text) {
            Ok(address) => format!("{} {address:?}", address.source),
            Err(error) => error.to_string(),
        };
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}
