//! The index file, and what is read to keep an index in step.

use std::{
    fs, io,
    path::Path,
    sync::{
        Arc, Barrier, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use skills_core::{
    Catalog, Digest, Entry, Files, Hidden, HiddenBy, Hit, Layer, ResourceError, ResourcePath, Skill,
};
use skills_recall::{Index, Query};

use crate::{NOTHING, described, file, recall, ten};

/// One text that stands for the file of every skill, and counts its readings.
#[derive(Debug)]
struct Disk {
    text: Mutex<String>,
    reads: AtomicUsize,
}

impl Files for Disk {
    fn source(&self, _: &Skill) -> io::Result<Vec<u8>> {
        self.reads.fetch_add(1, Relaxed);
        Ok(self.text.lock().expect("no test panics while writing").clone().into())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        Vec::new()
    }

    fn resource(&self, _: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        Err(ResourceError::NotFound(path.as_str().into()))
    }
}

/// A disk, and a way to scan this many deferred skills from it.
fn disk() -> (Arc<Disk>, impl Fn(usize) -> Catalog) {
    let text = file("description: Queues", "kafka");
    let skill = Skill::from_text("sample", &text).expect("the sample is a skill");
    let disk = Arc::new(Disk { text: text.into(), reads: 0.into() });
    let files = Arc::clone(&disk);
    let scan = move |count| {
        let names = (0..count).flat_map(|n| format!("skill{n}").parse());
        let defer =
            |name| Skill::deferred(name, skill.meta().clone(), skill.digest(), files.clone());
        names.map(defer).collect()
    };
    (disk, scan)
}

fn answers(index: &Index) -> Vec<Hit> {
    index.search(&Query::new(include_str!("ten.txt")).limit(100))
}

fn library() -> Arc<Catalog> {
    Arc::new(ten().into_iter().collect())
}

#[test]
fn each_skill_is_read_once_however_many_processes_follow() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("cache").join("index");
    let (disk, scan) = disk();
    let mut bases = Vec::new();
    for count in [100, 100, 101, 102, 102, 120] {
        let index = Index::open(&path, scan(count));
        index.save(&path)?;
        assert_eq!(index.search(&Query::new("kafka").limit(200)).len(), count);
        assert_eq!(disk.reads.load(Relaxed), count);
        bases.push(Digest::of(fs::read(&path)?));
    }
    assert_eq!(bases[0], bases[4], "small changes leave the base alone");
    assert_ne!(bases[0], bases[5], "large ones are merged into it");
    Ok(())
}

#[test]
fn a_file_that_changed_after_the_scan_is_read_again() {
    let (disk, scan) = disk();
    let original = std::mem::replace(&mut *disk.text.lock().unwrap(), "rabbitmq".into());
    let index = Index::build(scan(1));
    assert_eq!(index.search(&Query::new("kafka rabbitmq")), []);
    *disk.text.lock().unwrap() = original;
    assert_eq!(index.synced(scan(1)).search(&Query::new("kafka")).len(), 1);
}

#[test]
fn an_older_snapshot_keeps_its_answers() {
    let before = Index::build(library());
    let after = before.synced(Catalog::from_iter([described("rollback", "Tune Kafka lag")]));
    assert_eq!(recall(&before, "kafka lag"), NOTHING);
    assert_eq!(recall(&after, "kafka lag"), ["rollback"]);
}

#[test]
fn a_damaged_file_gives_the_right_answers_and_is_replaced() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("index");
    let fresh = Index::build(library());
    fresh.save(&path)?;
    let sound = fs::read(&path)?;
    let end = sound.len();
    let garbled = [0..1, 8..9, 15..16, 30..31, 500..501, end - 5000..end].map(|range| {
        let mut bytes = sound.clone();
        bytes[range].iter_mut().for_each(|byte| *byte ^= 1);
        bytes
    });
    let cut = [0, 10, 1000, end - 1].map(|length| sound[..length].to_vec());
    for bytes in garbled.into_iter().chain(cut) {
        fs::write(&path, bytes)?;
        assert_eq!(answers(&Index::open(&path, library())), answers(&fresh));
        Index::open(&path, library()).save(&path)?;
        assert!(fs::read(&path)? == sound);
    }
    let opened = Index::open(&path, library());
    fs::write(&path, "cut short while open")?;
    assert_eq!(answers(&opened), answers(&fresh));
    Ok(())
}

#[test]
fn a_folder_in_the_way_costs_only_the_saving() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let index = Index::open(folder.path(), library());
    assert_eq!(recall(&index, "roll back the deploy"), ["rollback"]);
    assert!(index.save(folder.path()).is_err());
    Ok(())
}

#[test]
fn writers_with_different_catalogs_can_share_a_file() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let work = |path: &Path, skills: usize| {
        let catalog = Arc::new(ten().into_iter().take(skills).collect::<Catalog>());
        let expected = answers(&Index::build(Arc::clone(&catalog)));
        for _ in 0..5 {
            let index = Index::open(path, Arc::clone(&catalog));
            index.save(path).unwrap();
            assert_eq!(answers(&index), expected);
        }
    };
    let path = &folder.path().join("index");
    thread::scope(|scope| {
        for skills in 7..=10 {
            scope.spawn(move || work(path, skills));
        }
    });
    assert_eq!(fs::read_dir(folder.path())?.count(), 1, "no draft is left behind");
    Ok(())
}

/// The index of a project that has one skill of its own, and hides some of the user's.
fn in_project(folder: &Path, project: &str, user: &Catalog, hides: usize) -> Index {
    let mut own = described(project, "Tune Kafka lag");
    own.layer = Layer::Project;
    let (hidden, listed) = user.entries().split_at(hides);
    let hide = |entry: &Entry| Hidden { entry: entry.clone(), by: HiddenBy::Disabling };
    let listed = listed.iter().cloned().chain([own]).collect();
    let catalog = Catalog::new(listed, hidden.iter().map(hide).collect(), Vec::new());
    let (shared, own) = (folder.join("user"), folder.join(project));
    let file_of = |entry: &Entry| if entry.layer == Layer::User { &*shared } else { &*own };
    Index::split_among(file_of, catalog, None)
}

fn kafka_skills(index: &Index) -> usize {
    index.search(&Query::new("kafka").limit(1000)).len()
}

#[test]
fn projects_share_the_file_of_the_users_skills_whatever_they_hide() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (disk, scan) = disk();
    for (project, hides) in [("a", 30), ("b", 0), ("c", 60), ("a", 30), ("b", 0)] {
        let index = in_project(folder.path(), project, &scan(100), hides);
        assert_eq!(kafka_skills(&index), 101 - hides);
        assert_eq!(disk.reads.load(Relaxed), 100);
    }
    assert_eq!(fs::read_dir(folder.path())?.count(), 4, "the user's file, and one a project");
    Ok(())
}

#[test]
fn eight_at_once_read_each_skill_once() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (disk, scan) = disk();
    let user = scan(300);
    let start = Barrier::new(8);
    let work = |project: usize| {
        start.wait();
        let index = in_project(folder.path(), &format!("project{project}"), &user, 0);
        assert_eq!(kafka_skills(&index), 301);
    };
    thread::scope(|scope| {
        for project in 0..8 {
            scope.spawn(move || work(project));
        }
    });
    assert_eq!(disk.reads.load(Relaxed), 300);
    Ok(())
}

#[test]
fn a_builder_that_was_suspended_or_killed_loses_its_lock() -> io::Result<()> {
    for is_suspended in [true, false] {
        let folder = tempfile::tempdir()?;
        let lock_path = folder.path().join("user.lock");
        let lock = fs::File::create(&lock_path)?;
        if is_suspended {
            lock.lock()?;
        }
        let (_, scan) = disk();
        assert_eq!(kafka_skills(&in_project(folder.path(), "a", &scan(10), 0)), 11);
        assert!(folder.path().join("user").exists());
        assert!(!lock_path.exists(), "the next one would wait again");
    }
    Ok(())
}

#[test]
fn a_split_index_that_cannot_be_written_still_answers() -> io::Result<()> {
    let in_the_way = tempfile::NamedTempFile::new()?;
    let (_, scan) = disk();
    assert_eq!(kafka_skills(&in_project(in_the_way.path(), "a", &scan(10), 0)), 11);
    Ok(())
}

#[test]
fn a_split_index_is_saved_whole() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (disk, scan) = disk();
    let files = ["a", "b", "c"].map(|name| folder.path().join(name));
    let file_of = |entry: &Entry| &*files[entry.name().len() % 3];
    let path = folder.path().join("whole");
    Index::split_among(file_of, scan(120), None).save(&path)?;
    assert_eq!(kafka_skills(&Index::open(&path, scan(120))), 120);
    assert_eq!(disk.reads.load(Relaxed), 120);
    Ok(())
}

/// Old files would be read as if they were new, so change `FORMAT` before changing this digest.
#[test]
fn the_same_skills_give_the_same_file() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("index");
    let body = "## When to use\nC++ 迁移 résumé 42\n```\n# code code\n```";
    let mut varied = crate::entry("varied", "description: Tar. Not for zip\ntags: [pack]", body);
    varied.notes.prompts.push("bundle these".into());
    crate::index([varied]).save(&path)?;
    assert_eq!(Digest::of(fs::read(&path)?).to_string(), "fe82c99a633cf534864d4be16e5a5744");
    Ok(())
}
