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
