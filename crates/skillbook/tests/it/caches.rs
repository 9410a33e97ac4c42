use std::{
    fs::{self, File},
    time::SystemTime,
};

use skillbook::{Environment, Skillbook};

#[tokio::test]
async fn a_new_index_clears_away_only_abandoned_ones() {
    let home = tempfile::tempdir().unwrap();
    let indexes = home.path().join(".cache/skillbook/index");
    fs::create_dir_all(&indexes).unwrap();
    File::create(indexes.join("recent")).unwrap();
    File::create(indexes.join("old")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    let environment = Environment::new(&home).with_home(&home);
    Skillbook::builder().environment(environment).open().await.unwrap().snapshot().await.unwrap();
    assert!(indexes.join("recent").exists() && !indexes.join("old").exists());
}

#[tokio::test]
async fn a_new_project_leaves_the_users_index_as_it_is_however_old() {
    let home = tempfile::tempdir().unwrap();
    let put = |folder: &str| {
        let folder = home.path().join(folder);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("SKILL.md"), "---\ndescription: Use in tests\n---\nSteps.").unwrap();
    };
    put(".agents/skills/mine");
    for (number, project) in ["a", "b", "c"].into_iter().enumerate() {
        put(&format!("{project}/.agents/skills/own"));
        fs::create_dir(home.path().join(project).join(".git")).unwrap();
        let environment = Environment::new(home.path().join(project)).with_home(&home);
        let book = Skillbook::builder().environment(environment).open().await.unwrap();
        book.snapshot().await.unwrap();

        let files = fs::read_dir(home.path().join(".cache/skillbook/index")).unwrap();
        let (users, projects): (Vec<_>, Vec<_>) = files
            .flatten()
            .partition(|file| file.file_name().to_string_lossy().starts_with("user"));
        assert_eq!((users.len(), projects.len()), (1, number + 1));
        let file = File::options().write(true).open(users[0].path()).unwrap();
        if number == 0 {
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert_eq!(file.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    }
}
