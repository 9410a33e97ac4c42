//! The cached catalog against its plain twin, a fresh scan.

use std::{
    fs::{self, File},
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use skills_core::Skill;
use skills_loader::Folder;

use crate::fixture::{Tree, names, tree};

/// By this clock every file has long been still, so the cache trusts all that it can.
fn tomorrow() -> SystemTime {
    SystemTime::now() + Duration::from_secs(24 * 60 * 60)
}

/// A new `Folder` knows only what is on disk, like a new process.
fn cached(tree: &Tree) -> Folder {
    tree.folder("skills").cached(tree.path("cache")).with_clock(tomorrow)
}

fn cache_files(tree: &Tree) -> Vec<PathBuf> {
    let entries = fs::read_dir(tree.path("cache/catalog")).into_iter().flatten();
    entries.flatten().map(|entry| entry.path()).collect()
}

#[test]
fn a_later_process_reads_a_skill_only_when_its_body_is_wanted() {
    let tree = tree("//- skills/deploy/SKILL.md\nShip from main.");
    let first = cached(&tree).scan_blocking();
    let second = cached(&tree).scan_blocking();
    tree.write("skills/deploy/SKILL.md", "Ship from a tag.");

    assert_eq!(first.skills[0].exact_body().unwrap(), "Ship from main.");
    assert_eq!(second.skills[0].description(), "Ship from main.");
    assert_eq!(second.skills[0].exact_body(), None);
}

#[test]
fn a_running_process_reads_again_only_what_changed() {
    let tree = tree("//- skills/a/SKILL.md\n//- skills/b/SKILL.md");
    let folder = tree.folder("skills").with_clock(tomorrow);
    let before = folder.scan_blocking();
    tree.write("skills/b/SKILL.md", "Edited.");
    let after = folder.scan_blocking();
    assert!(Arc::ptr_eq(&before.skills[0], &after.skills[0]));
    assert_eq!(after.skills[1].body(), "Edited.");
}

#[test]
fn a_file_that_changed_just_now_is_not_trusted() {
    let tree = tree("//- skills/a/SKILL.md");
    let folder = tree.folder("skills").with_clock(|| SystemTime::now() - Duration::from_secs(3600));
    let skill = || -> Arc<Skill> { folder.scan_blocking().skills.remove(0) };
    assert!(!Arc::ptr_eq(&skill(), &skill()));
}

#[test]
fn an_unchanged_folder_is_not_written_again() {
    let tree = tree("//- skills/a/SKILL.md");
    cached(&tree).scan_blocking();
    let file = &cache_files(&tree)[0];
    File::options().write(true).open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    cached(&tree).scan_blocking();
    assert_eq!(file.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
}

#[test]
fn an_unwritable_cache_is_harmless() {
    let tree = tree("//- skills/a/SKILL.md\n//- cache");
    let scan = cached(&tree).scan_blocking();
    assert_eq!((names(&scan), scan.problems), (vec!["a".to_owned()], vec![]));
}

#[test]
fn the_cache_forgets_old_folders_and_keeps_few() {
    let tree = tree("//- skills/a/SKILL.md\n//- cache/catalog/notes.txt");
    let leave = |name: &str, days: u64| {
        let file = File::create(tree.path(&format!("cache/catalog/{name}.tree"))).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
    };
    leave("abandoned", 31);
    cached(&tree).scan_blocking();
    assert_eq!(cache_files(&tree).len(), 2, "the new file and the stranger's");

    (0..300).for_each(|number| leave(&number.to_string(), 1));
    tree.write("skills/a/SKILL.md", "Edited.");
    cached(&tree).scan_blocking();
    assert_eq!(cache_files(&tree).len(), 256 + 1);
}

#[cfg(unix)]
mod under_random_edits {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use skills_core::{Catalog, Entry, Layer, Scope};
    use skills_loader::{Environment, Loader};

    use super::*;

    const DIRS: &[&str] =
        &["skills", "skills/a", "skills/b", "skills/a/b", "skills/a/scripts", "store", "store/c"];
    const FILES: &[&str] = &["SKILL.md", "SKILL.md", "skill.md", "flat.md", "NOTES.md"];
    const TEXTS: &[&str] = &[
        "---\ndescription: Use when one\n---\nFirst.\n",
        "---\ndescription: Use when two\n---\nOther.\n",
        "---\ndescription: Use when: broken\n---\n",
        "---\nrequires: {bins: [tool], env: [TOKEN]}\n---\nGated.\n",
        "No frontmatter.",
        "",
    ];

    #[derive(Clone, Debug)]
    enum Edit {
        Write(&'static str, &'static str, &'static str),
        /// Keeps the size, the inode and the time of modification.
        Disguise(&'static str),
        Remove(&'static str, &'static str),
        Rename(&'static str, &'static str),
        Link(&'static str, &'static str, &'static str),
        Machine(&'static str, &'static str),
        Truncate(usize),
        Garble(usize),
    }

    fn edit() -> impl Strategy<Value = Edit> {
        let dir = || select(DIRS);
        let entry = || select(&["SKILL.md", "flat.md", "a", "b"][..]);
        prop_oneof![
            6 => (dir(), select(FILES), select(TEXTS)).prop_map(|(d, f, t)| Edit::Write(d, f, t)),
            3 => dir().prop_map(Edit::Disguise),
            2 => (dir(), entry()).prop_map(|(dir, name)| Edit::Remove(dir, name)),
            2 => (dir(), dir()).prop_map(|(from, to)| Edit::Rename(from, to)),
            2 => (dir(), entry(), dir()).prop_map(|(dir, name, to)| Edit::Link(dir, name, to)),
            1 => (select(&["bin", "none"][..]), select(&["", "x"][..]))
                .prop_map(|(path, token)| Edit::Machine(path, token)),
            1 => any::<usize>().prop_map(Edit::Truncate),
            1 => any::<usize>().prop_map(Edit::Garble),
        ]
    }

    /// Many edits make no sense in the state that they meet, and fail.
    fn apply(edit: &Edit, tree: &Tree, machine: &mut Environment) -> std::io::Result<()> {
        let spoil = |spoil: &dyn Fn(&mut Vec<u8>)| {
            cache_files(tree).iter().try_for_each(|file| {
                let mut bytes = fs::read(file)?;
                if !bytes.is_empty() {
                    spoil(&mut bytes);
                }
                fs::write(file, bytes)
            })
        };
        match *edit {
            Edit::Write(dir, name, text) => {
                fs::create_dir_all(tree.path(dir))?;
                fs::write(tree.path(dir).join(name), text)
            }
            Edit::Disguise(dir) => {
                let path = tree.path(dir).join("SKILL.md");
                let modified = path.metadata()?.modified()?;
                fs::write(&path, fs::read_to_string(&path)?.replace('e', "3"))?;
                File::open(path)?.set_modified(modified)
            }
            Edit::Remove(dir, name) => {
                let path = tree.path(dir).join(name);
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))
            }
            Edit::Rename(from, to) => fs::rename(tree.path(from), tree.path(to)),
            Edit::Link(dir, name, to) => {
                let target = tree.path(to).join(if name.ends_with(".md") { name } else { "." });
                std::os::unix::fs::symlink(target, tree.path(dir).join(name))
            }
            Edit::Machine(path, token) => {
                let with_path = machine.clone().with_variable("PATH", tree.path(path));
                *machine = with_path.with_variable("TOKEN", token);
                Ok(())
            }
            Edit::Truncate(at) => spoil(&|bytes| bytes.truncate(at % bytes.len())),
            Edit::Garble(at) => spoil(&|bytes| {
                let at = at % bytes.len();
                bytes[at] ^= 1;
            }),
        }
    }

    /// Makes good the promise of [`tomorrow`]: the next edit gets a later time than the last.
    fn next_tick(tree: &Tree) {
        let now = || {
            tree.write("clock", "x");
            tree.path("clock").metadata().map(|file| (file.ctime(), file.ctime_nsec())).ok()
        };
        let start = now();
        while now() == start {}
    }

    fn describe(catalog: &Catalog) -> String {
        let entry = |e: &Entry| {
            let facts = (e.qualified_name(), e.path(), e.meta(), e.digest(), &e.availability);
            format!("{facts:?} {:?}", e.exact_body())
        };
        let listed: Vec<_> = catalog.entries().iter().map(entry).collect();
        let hidden: Vec<_> = catalog.hidden().iter().map(|h| (entry(&h.entry), h.by)).collect();
        format!("{listed:#?} {hidden:#?} {:#?}", catalog.problems())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_cached_catalog_equals_a_fresh_one(edits in prop::collection::vec(edit(), 1..24)) {
            let tree = tree("//- bin/tool\n//- skills/a/SKILL.md\n//- store/c/SKILL.md");
            fs::set_permissions(tree.path("bin/tool"), fs::Permissions::from_mode(0o755))?;
            let runtime = tokio::runtime::Builder::new_current_thread().build()?;
            let mut machine = Environment::new(tree.path(""));
            let running = tree.folder("skills").with_clock(tomorrow);
            let on_real_time = tree.folder("skills");

            for edit in &edits {
                _ = apply(edit, &tree, &mut machine);
                let load = |folder: Folder| {
                    let loader = Loader::new().source(Layer::User, Scope::USER, folder);
                    describe(&runtime.block_on(loader.host(Arc::new(machine.clone())).load()))
                };
                let fresh = load(tree.folder("skills"));
                prop_assert_eq!(&load(cached(&tree)), &fresh);
                prop_assert_eq!(&load(running.clone()), &fresh);
                prop_assert_eq!(&load(on_real_time.clone()), &fresh);
                next_tick(&tree);
            }
        }
    }
}
