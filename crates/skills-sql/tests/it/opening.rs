use std::{fs, net::TcpListener};

use skills_core::{Journal, journal::Event};
use skills_sql::Database;

use crate::{
    engines::{Outcome, Place},
    journal::{NOW, chat},
};

on_each_engine!(a_later_schema_that_allows_it_is_used, a_later_schema_is_refused_by_name);

async fn a_later_schema_that_allows_it_is_used(place: &Place) -> Outcome {
    place.open().check().await?;
    place.execute("INSERT INTO skillbook_migrations VALUES (900, '0.1.0')").await?;
    assert!(place.open().append(&chat("a"), None, &[Event::Turn], NOW).await?);
    Ok(())
}

async fn a_later_schema_is_refused_by_name(place: &Place) -> Outcome {
    place.open().check().await?;
    place.execute("INSERT INTO skillbook_migrations VALUES (900, '70.10.0')").await?;

    let database = place.open();
    let error = database.append(&chat("a"), None, &[Event::Turn], NOW).await.expect_err("too old");
    assert!(error.to_string().contains("needs Skillbook 70.10.0 or later"), "{error}");

    place.execute("DELETE FROM skillbook_migrations WHERE number = 900").await?;
    assert_eq!(database.session(&chat("a")).await?.revision, 0);
    Ok(())
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_the_files() -> Outcome {
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir()?;
    let folder = home.path().join("what? 100%20 #état");
    let database = Database::sqlite(&folder);
    database.append(&chat("a"), None, &[Event::Turn], NOW).await?;

    for name in ["", "state.db", "state.db-wal", "state.db-shm"] {
        assert_eq!(fs::metadata(folder.join(name))?.permissions().mode() & 0o077, 0, "{name}");
    }
    Ok(())
}

#[tokio::test]
async fn a_file_that_is_no_database_is_named_and_left_alone() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (file, text) = (folder.path().join("state.db"), "Dear diary. ".repeat(100));
    fs::write(&file, &text)?;

    let error = Database::sqlite(folder.path()).check().await.unwrap_err().to_string();
    assert!(error.contains("state.db: file is not a database; move the file away"), "{error}");
    assert_eq!(fs::read_to_string(file)?, text);
    Ok(())
}

#[tokio::test]
async fn a_handle_works_once_its_folder_can_be_made() -> Outcome {
    let home = tempfile::tempdir()?;
    let folder = home.path().join("state");
    fs::write(&folder, "")?;
    let database = Database::sqlite(&folder);

    let error = database.check().await.unwrap_err().to_string();
    assert!(error.contains("its folder is a file; keep the state in a folder"), "{error}");

    fs::remove_file(&folder)?;
    Ok(database.check().await?)
}

#[tokio::test]
async fn a_server_that_is_down_is_named_without_its_password() -> Outcome {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let url = format!("postgres://ada:hunter2@{address}/skills?password=hunter2");
    let database = Database::postgres(&url)?;

    let error = database.check().await.unwrap_err();
    assert!(error.to_string().contains(&format!("postgres://ada@{address}/skills: ")), "{error}");
    assert!(error.to_string().contains("check that the server is running"), "{error}");
    assert!(!format!("{error:?} {database:?}").contains("hunter2"));
    Ok(())
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up_on() -> Outcome {
    let silent = TcpListener::bind("127.0.0.1:0")?;
    let database = Database::postgres(&format!("postgres://ada@{}/skills", silent.local_addr()?))?;

    let error = database.check().await.unwrap_err();
    assert!(error.to_string().contains("the server does not answer"), "{error}");
    Ok(())
}

#[test]
fn a_malformed_url_is_not_quoted() {
    for url in [
        "postgres://ada:hunter2/x@localhost/skills",
        "postgres://ada:12/hunter2@localhost/skills",
        "postgres://ada:12?hunter2@localhost/skills",
        "postgres://ada:12#hunter2@localhost/skills",
        "postgres://localhost/skills?pasword=hunter2",
        "postgres:ada:hunter2",
        "mysql://ada:hunter2@localhost/skills",
    ] {
        let error = format!("{:?}", Database::postgres(url).unwrap_err());
        assert!(error.contains("URL is not valid") && !error.contains("hunter2"), "{error}");
    }
}
