//! A long-running host hears of changes.

use std::{fs, time::Duration};

use skills_loader::Watcher;

use crate::fixture::{names, tree};

/// Gives up before the watcher's own sweep, so that only a notification can pass.
async fn hears(watcher: &mut Watcher) -> bool {
    tokio::time::timeout(Duration::from_secs(25), watcher.changed()).await.is_ok()
}

#[tokio::test]
async fn a_folder_is_watched_before_it_exists_and_after_it_is_replaced() {
    let tree = tree("");
    let folder = tree.folder(".agents/skills").optional();
    let mut watcher = Watcher::start([folder.clone()]).await.unwrap();

    for name in ["first", "second"] {
        tree.write(&format!("new/skills/{name}/SKILL.md"), "Text.");
        fs::rename(tree.path("new"), tree.path(".agents")).unwrap();
        assert!(hears(&mut watcher).await);
        assert_eq!(names(&folder.scan_blocking()), [name]);

        fs::remove_file(tree.path(&format!(".agents/skills/{name}/SKILL.md"))).unwrap();
        assert!(hears(&mut watcher).await);
        fs::remove_dir_all(tree.path(".agents")).unwrap();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn an_edit_behind_a_link_is_heard_by_every_clone() {
    let tree = tree("//- store/lint/SKILL.md\n//- skills/lint -> ../store/lint");
    let mut watcher = Watcher::start([tree.folder("skills")]).await.unwrap();
    let mut clone = watcher.clone();
    tree.write("store/lint/SKILL.md", "Edited.");
    assert!(hears(&mut watcher).await && hears(&mut clone).await);
}
