//! A tool's slow work stays off the thread that runs the host's other tasks.

use std::{
    io,
    pin::pin,
    sync::{Arc, Mutex},
    task::{self, Poll, Waker},
    thread::{self, ThreadId},
};

use serde_json::json;
use skills_core::{
    Catalog, Entry, Files, Hit, Ranker, ResourceError, ResourcePath, Role, Skill, Speaker, Tool,
    tool::Context,
};
use skills_tools::SkillSearch;

use crate::call;

const TEXT: &str = "Ship from a tag.";

/// Stands for a disk or an index, and notes which threads use it.
#[derive(Debug, Default)]
struct Slow(Mutex<Vec<ThreadId>>);

impl Slow {
    fn note_thread(&self) {
        self.0.lock().unwrap().push(thread::current().id());
    }

    fn was_used_only_elsewhere(&self) -> bool {
        let threads = self.0.lock().unwrap();
        !threads.is_empty() && !threads.contains(&thread::current().id())
    }
}

impl Files for Slow {
    fn source(&self, _: &Skill) -> io::Result<Vec<u8>> {
        self.note_thread();
        Ok(TEXT.into())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        self.note_thread();
        vec!["notes.md".into()]
    }

    fn resource(&self, _: &Skill, _: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        self.note_thread();
        Ok("Notes.".into())
    }
}

impl Ranker for Slow {
    fn rank(&self, _: &str, _: usize, _: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        self.note_thread();
        vec![Hit { name: "deploy".parse().unwrap(), score: 1.0 }]
    }
}

fn library_on(disk: Arc<Slow>) -> Catalog {
    Catalog::from_iter([Skill::from_text("deploy", TEXT).unwrap().defer(disk)])
}

#[tokio::test]
async fn loading_reads_files_on_another_thread() {
    let disk = Arc::new(Slow::default());
    let catalog = library_on(disk.clone());
    assert!(call(&catalog, "load_skill", json!({"name": "deploy"})).await.ok);
    let notes = call(&catalog, "load_skill", json!({"name": "deploy", "resource": "notes.md"}));
    assert_eq!(notes.await.content, "Notes.");
    assert!(disk.was_used_only_elsewhere());
}

#[tokio::test]
async fn searching_ranks_on_another_thread() {
    let index = Arc::new(Slow::default());
    let ranker: Arc<dyn Ranker> = index.clone();
    let catalog = library_on(Arc::default());
    let speaker = Speaker::new("u1", Role::Member);
    let mut context = Context::new(&speaker, &catalog, jiff::Timestamp::UNIX_EPOCH);
    context.shared_ranker = Some(&ranker);

    let reply = SkillSearch.call(context, json!({"query": "release"})).await.unwrap();
    assert_eq!(reply.content, format!("- deploy: {TEXT}"));
    assert!(index.was_used_only_elsewhere());
}

#[test]
fn loading_needs_no_runtime() {
    let catalog = library_on(Arc::default());
    let loading = pin!(call(&catalog, "load_skill", json!({"name": "deploy"})));
    let polled = loading.poll(&mut task::Context::from_waker(Waker::noop()));
    assert!(matches!(polled, Poll::Ready(reply) if reply.content.contains(TEXT)));
}
