//! The registry on real engines, with real processes. A test that needs more processes runs
//! itself again, with a [`Job`] in the environment.

mod worker;

use std::{fs, path::Path, sync::Arc};

use skills_core::{Catalog, Change, Digest, Edit, Origin, Role, Scope, Skill, Speaker};
use skills_registry::{
    Action, Call, Config, Policy, Registry, Status, Store, WriteTo, conformance, store::Commit,
};
use skills_sql::Database;

use self::worker::Job;
use crate::{
    engines::{Outcome, Place},
    journal::NOW,
};

on_each_engine!(
    keeps_the_contract,
    a_change_on_one_host_shows_on_another,
    sixteen_processes_lose_nothing,
    a_writer_killed_at_any_step_leaves_all_or_nothing,
    an_edit_made_after_a_kill_stays,
    a_reader_does_not_wait_for_the_lock,
);

const SIXTEEN: &str = "registry::sixteen_processes_lose_nothing::sqlite";
const KILLED: &str = "registry::a_writer_killed_at_any_step_leaves_all_or_nothing::sqlite";

#[tokio::test]
async fn keeps_the_contract_in_memory() -> Outcome {
    Ok(conformance::store(Arc::new(Database::in_memory())).await?)
}

async fn keeps_the_contract(place: &Place) -> Outcome {
    Ok(conformance::store(Arc::new(place.open())).await?)
}

async fn a_reader_does_not_wait_for_the_lock(place: &Place) -> Outcome {
    let (writer, reader) = (place.open(), place.open());
    let lock = writer.try_lock().await?.ok_or("it was free")?;
    assert!(reader.try_lock().await?.is_none());
    assert!(writer.try_lock().await?.is_none());
    drop(lock);
    reader.lock().await?;
    Ok(())
}

async fn a_change_on_one_host_shows_on_another(place: &Place) -> Outcome {
    let mut config = Config::new("unused", Scope::USER);
    (config.write_to, config.tools) = (WriteTo::Database, Policy::Auto);
    let [here, there] = [(); 2].map(|()| Registry::new(Arc::new(place.open()), config.clone()));
    let before = there.snapshot().await?;
    assert!(Arc::ptr_eq(&before, &there.snapshot().await?));

    submit(&here, &Catalog::default(), vec![create("deploy")?]).await?;

    let after = there.snapshot().await?;
    let skills: Vec<_> = after.stored_skills(None).flat_map(|stored| &stored.scan.skills).collect();
    assert_eq!(
        skills.iter().map(|skill| skill.text()).collect::<Vec<_>>(),
        [text("deploy", "Go.")]
    );
    Ok(())
}

async fn sixteen_processes_lose_nothing(place: &Place) -> Outcome {
    if let Some(job) = Job::given()? {
        let (registry, none) = (open(job.database()?, &job.folder), Catalog::default());
        for round in 0..4 {
            submit(&registry, &none, vec![create(&format!("skill-{}-{round}", job.number))?])
                .await?;
        }
        // All race for one name, each in a category of its own.
        let (name, category) = ("prize".parse()?, Some(format!("by-{}", job.number)));
        let prize = Edit::Create { name, category, text: text("prize", "Go.") };
        if let Err(error) = submit(&registry, &none, vec![prize]).await {
            assert!(error.to_string().contains("already exists"), "{error}");
        }
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let workers = (0..16).map(|number| Job::new(place, folder.path(), number).start(SIXTEEN));
    for worker in workers.collect::<Outcome<Vec<_>>>()? {
        worker.finish()?;
    }

    assert_eq!(files(folder.path())?.len(), 65);
    let history = open(place.open(), folder.path()).history(None).await?;
    assert_eq!(history.len(), 65);
    assert_eq!(history.iter().filter(|change| change.skills == ["prize"]).count(), 1);
    Ok(())
}

async fn a_writer_killed_at_any_step_leaves_all_or_nothing(place: &Place) -> Outcome {
    if let Some(job) = Job::given()? {
        job.stop_at_its_step()?;
        return submit(&open(job.database()?, &job.folder), &catalog(&job.folder)?, merge()?).await;
    }
    let folder = tempfile::tempdir()?;
    let registry = prepare(place, folder.path()).await?;
    let (old, mut seen) = (files(folder.path())?, Vec::new());
    let new = [("ab", "Go."), ("c", "Better.")]
        .map(|(name, body)| (format!("{name}/SKILL.md"), text(name, body)));

    for step in 0.. {
        let was_killed = Job::new(place, folder.path(), step).start(KILLED)?.kill_when_stopped()?;
        // Even before anyone recovers, no skill is cut short.
        let mut listed =
            files(folder.path())?.into_iter().filter(|(path, _)| !path.starts_with('.'));
        assert!(listed.all(|file| old.contains(&file) || new.contains(&file)), "step {step}");

        let snapshot = open(place.open(), folder.path()).snapshot().await?;
        let latest = registry.history(None).await?.remove(0);
        let is_applied = latest.summary == "create ab, delete a, delete b, update c";
        assert_eq!(files(folder.path())?, if is_applied { &new[..] } else { &old }, "step {step}");
        let carried: &[&str] = if is_applied { &["ab"] } else { &["a", "b"] };
        assert_eq!(snapshot.agents()["coder"].skills, carried, "step {step}");
        assert!(!place.open().pulse().await?.has_pending);

        seen.push(is_applied);
        if is_applied {
            registry.undo(Call::new(&owner(), &Catalog::default(), NOW), None).await?;
            assert_eq!(files(folder.path())?, old, "step {step}");
        }
        if !was_killed {
            break;
        }
    }
    assert!(seen.len() > 10 && !seen[0] && seen.is_sorted(), "{seen:?}");
    Ok(())
}

async fn an_edit_made_after_a_kill_stays(place: &Place) -> Outcome {
    let folder = tempfile::tempdir()?;
    let registry = prepare(place, folder.path()).await?;
    let mut expected = files(folder.path())?;
    assert!(Job::new(place, folder.path(), 8).start(KILLED)?.kill_when_stopped()?);
    assert!(folder.path().join("ab").exists() && !folder.path().join("a").exists());

    expected[1].1 = text("b", "Edited by hand.");
    fs::write(folder.path().join(&expected[1].0), &expected[1].1)?;

    assert_eq!(registry.snapshot().await?.agents()["coder"].skills, ["a", "b"]);
    assert_eq!(files(folder.path())?, expected);
    assert_eq!(registry.history(None).await?[0].summary, "create agent coder");
    assert_eq!(place.open().rows(None, &[Status::Abandoned]).await?.len(), 1);
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
async fn a_writer_that_lost_its_connection_cannot_write() -> Outcome {
    let place = Place::postgres().await?;
    let database = place.open();
    let mut writer = database.lock().await?;
    let end_the_others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity \
                          WHERE datname = current_database() AND pid <> pg_backend_pid()";
    place.execute(end_the_others).await?;

    let commit = Commit { remove: vec![(Scope::USER, "key".into())], ..Commit::default() };
    assert!(writer.commit(commit.clone()).await.is_err());
    drop(writer);
    database.lock().await?.commit(commit).await?;
    place.remove().await
}

/// The skills `a`, `b` and `c`, and an agent that carries the first two.
async fn prepare(place: &Place, folder: &Path) -> Outcome<Registry> {
    let registry = open(place.open(), folder);
    submit(&registry, &Catalog::default(), vec![create("a")?, create("b")?, create("c")?]).await?;
    let agent = Action::CreateAgent { name: "coder".into(), skills: vec!["a".into(), "b".into()] };
    registry.perform(Call::new(&owner(), &catalog(folder)?, NOW), agent).await?;
    Ok(registry)
}

fn merge() -> Outcome<Vec<Edit>> {
    let (base, successor) = (|name| Digest::of(text(name, "Go.")), Some("ab".parse()?));
    Ok(vec![
        create("ab")?,
        Edit::Delete { name: "a".parse()?, base: base("a"), successor: successor.clone() },
        Edit::Delete { name: "b".parse()?, base: base("b"), successor },
        Edit::Update { name: "c".parse()?, base: base("c"), text: text("c", "Better.") },
    ])
}

fn open(database: Database, folder: &Path) -> Registry {
    let mut config = Config::new(folder, Scope::USER);
    config.tools = Policy::Auto;
    Registry::new(Arc::new(database), config)
}

async fn submit(registry: &Registry, catalog: &Catalog, edits: Vec<Edit>) -> Outcome {
    let change = Change::new(Origin::Tool, "", edits);
    let outcome = registry.submit(Call::new(&owner(), catalog, NOW), change).await?;
    assert!(matches!(outcome, skills_registry::Outcome::Applied { .. }));
    Ok(())
}

fn owner() -> Speaker {
    Speaker::new("me", Role::Owner)
}

fn text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Use when testing\n---\n{body}\n")
}

fn create(name: &str) -> Outcome<Edit> {
    Ok(Edit::Create { name: name.parse()?, category: None, text: text(name, "Go.") })
}

fn catalog(folder: &Path) -> Outcome<Catalog> {
    let skill = |(path, text): (String, String)| {
        let name = path.trim_end_matches("/SKILL.md");
        Ok(Skill::from_text(name, &text)?.with_path(folder.join(&path)))
    };
    files(folder)?.into_iter().map(skill).collect()
}

/// The path and text of every file below `folder`, hidden ones too, sorted.
fn files(folder: &Path) -> Outcome<Vec<(String, String)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().display().to_string();
        if path.is_dir() {
            let below = files(&path)?;
            found.extend(below.is_empty().then(|| (format!("{name}/"), String::new())));
            found.extend(below.into_iter().map(|(below, text)| (format!("{name}/{below}"), text)));
        } else {
            found.push((name, fs::read_to_string(&path)?));
        }
    }
    found.sort();
    Ok(found)
}
