//! Which files of a folder are skills, and what they are called.

use skills_loader::Folder;

use crate::fixture::{names, tree};

#[test]
fn a_skill_is_named_by_its_folder_and_the_folders_above_are_its_category() {
    let tree = tree(
        "
        //- top/SKILL.md
        //- ops/cloud/buckets/skill.md
        //- ops/Meeting Notes/Skill.MD
        //- ops/notes.md
        ",
    );
    let scan = tree.scan("");
    assert_eq!(names(&scan), ["ops/Meeting Notes", "ops/cloud/buckets", "top"]);
    assert_eq!(scan.skills[2].path(), Some(&*tree.path("top/SKILL.md")));
    assert_eq!(scan.problems, []);
}

#[test]
fn support_hidden_and_dependency_folders_are_not_searched() {
    let tree = tree(
        "
        //- office/SKILL.md
        //- office/sheets/SKILL.md
        //- office/templates/blank/SKILL.md
        //- office/node_modules/kit/SKILL.md
        //- scripts/backup/SKILL.md
        //- .archive/old/SKILL.md
        //- .system/installer/SKILL.md
        ",
    );
    let found = names(&tree.scan(""));
    assert_eq!(found, [".system/installer", "office", "office/sheets", "scripts/backup"]);
}

#[test]
fn markdown_in_a_root_is_a_skill_unless_it_is_a_document() {
    let tree = tree(
        "
        //- standup.md
        //- README.md
        //- ROUTING.md
        //- todo.txt
        //- PDF.md
        ---
        description: Use when filling in a form
        ---
        ",
    );
    assert_eq!(names(&tree.scan("")), ["PDF", "standup"]);
}

#[test]
fn a_root_with_a_skill_file_is_that_skill_however_it_is_reached() {
    let tree = tree(
        "
        //- forms/SKILL.md
        //- forms/fields.md
        //- forms/scripts/fill.sh
        ",
    );
    for path in ["forms", "forms/.", "forms/scripts/.."] {
        let scan = tree.scan(path);
        assert_eq!(names(&scan), ["forms"], "{path}");
        assert_eq!(scan.skills[0].resources(), ["fields.md", "scripts/fill.sh"]);
    }
}

#[test]
fn a_large_library_is_whole_and_in_order_and_every_body_can_be_had() {
    let tree = tree("");
    let expected: Vec<_> = (0..400).map(|number| format!("s{number:03}")).collect();
    let body = |name: &str| format!("{name}\n{}", "step ".repeat(2000).trim_end());
    for name in &expected {
        tree.write(&format!("{name}/SKILL.md"), format!("---\nname: x\n---\n\n{}\n", body(name)));
    }
    let scan = tree.scan("");
    assert_eq!(names(&scan), expected);
    for skill in &scan.skills {
        assert_eq!(skill.exact_body().unwrap(), body(skill.name()));
    }
}

#[test]
fn a_relative_path_is_made_absolute() {
    assert_eq!(Folder::new("./skills/").path(), std::env::current_dir().unwrap().join("skills"));
}

#[tokio::test]
async fn a_folder_keeps_the_contract_of_a_source() {
    let tree = tree(
        "
        //- standup.md
        //- deploy/SKILL.md
        //- deploy/references/plan.md
        ",
    );
    skills_core::conformance::source(&tree.folder("")).await;
}
