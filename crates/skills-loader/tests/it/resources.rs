//! A skill's bundled files.

use skills_core::ResourceError;

use crate::fixture::tree;

#[test]
fn resources_are_listed_and_served() {
    let tree = tree(
        "
        //- pdf/SKILL.md
        //- pdf/.DS_Store
        //- pdf/node_modules/kit/index.js
        //- pdf/forms.md
        //- pdf/scripts/fill.py
        print(1)
        ",
    );
    let skill = &tree.scan("").skills[0];
    assert_eq!(skill.resources(), ["forms.md", "scripts/fill.py"]);
    assert_eq!(skill.resource("./scripts\\fill.py").unwrap(), b"print(1)\n");
    assert!(matches!(skill.resource("other.md"), Err(ResourceError::NotFound(_))));
    assert!(matches!(skill.resource("scripts"), Err(ResourceError::Unreadable { .. })));
}

#[test]
fn a_flat_skill_does_not_serve_its_neighbours() {
    let tree = tree("//- standup.md\n//- notes.txt");
    let skill = &tree.scan("").skills[0];
    assert!(skill.resources().is_empty());
    assert!(matches!(skill.resource("notes.txt"), Err(ResourceError::NotFound(_))));
}

#[cfg(unix)]
#[test]
fn a_resource_cannot_leave_the_folder() {
    let tree = tree(
        "
        //- private/key.txt
        //- skills/pdf/SKILL.md
        //- skills/pdf/forms.md
        //- skills/pdf/same.md -> forms.md
        //- skills/pdf/key.txt -> ../../private/key.txt
        //- skills/pdf/assets -> ../../private
        ",
    );
    let skill = &tree.scan("skills").skills[0];
    assert_eq!(skill.resources(), ["forms.md", "same.md"]);
    assert!(skill.resource("same.md").is_ok());
    for path in ["../../private/key.txt", "key.txt", "assets/key.txt", "assets/absent.txt"] {
        assert!(matches!(skill.resource(path), Err(ResourceError::Outside(_))), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_hidden_file_is_not_served_under_any_name() {
    let tree = tree(
        "
        //- pdf/SKILL.md
        //- pdf/.env
        //- pdf/credentials.json
        //- pdf/scripts/prod.env
        //- pdf/.system/key
        //- pdf/scripts/.npmrc
        //- pdf/node_modules/kit/index.js
        //- pdf/notes.md -> .env
        //- pdf/assets -> .system
        ",
    );
    let skill = &tree.scan("").skills[0];
    assert_eq!(skill.resources(), [""; 0]);
    for path in [
        ".env",
        "./.env",
        "{baseDir}/.env",
        ".absent",
        "credentials.json",
        "scripts/prod.env",
        ".system/key",
        "scripts\\.npmrc",
        "node_modules/kit/index.js",
        "notes.md",
        "assets/key",
    ] {
        assert!(matches!(skill.resource(path), Err(ResourceError::Hidden(_))), "{path}");
    }
}
