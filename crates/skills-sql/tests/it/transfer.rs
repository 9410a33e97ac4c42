use skills_core::{Journal, Scope, SkillKey, SkillName, conformance, journal::Event};
use skills_memory::{Fact, FactStore, Kind};
use skills_sql::{Database, Existing, TransferError};

use crate::{
    engines::{Outcome, Place},
    journal::{NOW, chat, loaded},
};

on_each_engine!(
    everything_survives_the_trip_from_sqlite_and_back,
    the_number_of_a_deleted_row_is_not_given_out_again,
    data_is_replaced_only_when_asked,
    a_bad_file_names_its_line_and_changes_nothing,
    a_later_schema_is_not_exported_in_part,
);

async fn filled() -> Outcome<Database> {
    let database = Database::in_memory();
    conformance::journal(&database).await?;
    skills_memory::conformance::store(&database).await?;
    database.append(&chat("long"), None, &vec![loaded("deploy"); 500], NOW).await?;
    Ok(database)
}

async fn export(database: &Database) -> Outcome<String> {
    let mut file = Vec::new();
    database.export(&mut file).await?;
    Ok(String::from_utf8(file)?)
}

/// The engines order text differently.
fn sorted(file: &str) -> Vec<&str> {
    let mut lines: Vec<_> = file.lines().collect();
    lines.sort_unstable();
    lines
}

async fn everything_survives_the_trip_from_sqlite_and_back(place: &Place) -> Outcome {
    let (there, back) = (place.open(), Database::in_memory());
    let original = export(&filled().await?).await?;
    let as_saved_on_windows = format!("\u{feff}{}", original.replace('\n', "\r\n"));

    there.import(as_saved_on_windows.as_bytes(), Existing::Refuse).await?;
    back.import(export(&there).await?.as_bytes(), Existing::Refuse).await?;

    assert_eq!(there.session(&chat("long")).await?.events.len(), 500);
    assert_eq!(sorted(&export(&back).await?), sorted(&original));
    Ok(())
}

async fn the_number_of_a_deleted_row_is_not_given_out_again(place: &Place) -> Outcome {
    let (old, new) = (Database::in_memory(), place.open());
    let fact = Fact::new("Likes tea", Kind::Core)?;
    old.add("a", &fact, NOW).await?;
    old.erase("a").await?;

    new.import(export(&old).await?.as_bytes(), Existing::Refuse).await?;
    new.add("a", &fact, NOW).await?;
    assert_eq!(new.facts("a").await?[0].id, 2);
    Ok(())
}

async fn data_is_replaced_only_when_asked(place: &Place) -> Outcome {
    let (database, file) = (place.open(), export(&filled().await?).await?);
    database.sight(&[SkillKey::new(Scope::USER, SkillName::new("deploy")?)], NOW).await?;
    database.import(file.as_bytes(), Existing::Refuse).await?;
    database.append(&chat("mine"), None, &[Event::Turn], NOW).await?;

    let refusal = database.import(file.as_bytes(), Existing::Refuse).await;
    assert!(matches!(refusal, Err(TransferError::NotEmpty { .. })), "{refusal:?}");
    assert_eq!(database.session(&chat("mine")).await?.revision, 1);

    database.import(file.as_bytes(), Existing::Replace).await?;
    assert_eq!(sorted(&export(&database).await?), sorted(&file));
    Ok(())
}

async fn a_bad_file_names_its_line_and_changes_nothing(place: &Place) -> Outcome {
    let (database, file) = (place.open(), export(&filled().await?).await?);
    database.append(&chat("mine"), None, &[Event::Turn], NOW).await?;
    let row = file.lines().nth(2).ok_or("no row")?;
    let in_place_of_row = |text: &str| file.replacen(row, text, 1);

    for (bad, expected) in [
        (String::new(), "line 1: this is not an export"),
        (file.replace("\"version\":1", "\"version\":2"), "upgrade this one"),
        (file.replace("\"schema\":", "\"schema\":90"), "upgrade this one"),
        (file[..file.len() / 2].to_owned(), "cut short"),
        (file[..file.rfind('{').ok_or("no end")?].to_owned(), "cut short"),
        (file.replacen(&format!("{row}\n"), "", 1), "taken out"),
        (file.repeat(2), "more after the end"),
        (file.replace("\"sessions\"", "\"seasons\""), "line 2: there is no table \"seasons\""),
        (file.replace("\"last_at\"", "\"at\""), "line 2: the table sessions has no column"),
        (in_place_of_row("nonsense"), "line 3: the line is damaged"),
        (in_place_of_row("[1]"), "line 3: a row needs 4 values"),
        (in_place_of_row("[1,2,3,4]"), "line 3: the value of scope is of the wrong type"),
        (in_place_of_row(&format!("{row}\n{row}")), "one above it is refused"),
    ] {
        let error = database.import(bad.as_bytes(), Existing::Replace).await.expect_err(expected);
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(database.session(&chat("mine")).await?.revision, 1);
        assert_eq!(database.session(&chat("long")).await?.revision, 0);
    }
    Ok(())
}

async fn a_later_schema_is_not_exported_in_part(place: &Place) -> Outcome {
    place.open().check().await?;
    place.execute("INSERT INTO skillbook_migrations VALUES (900, '0.1.0')").await?;

    let error = export(&place.open()).await.expect_err("it may have tables of its own");
    assert!(error.to_string().contains("a later release has added to it"), "{error}");
    Ok(())
}
