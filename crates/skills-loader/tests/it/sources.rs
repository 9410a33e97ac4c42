//! Sources that register themselves, fail, panic or hang.

use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use skills_core::{BoxError, Catalog, Layer, Scan, Scope, Skill, SkillSource, async_trait};
use skills_loader::Loader;

enum Source {
    Works,
    Fails,
    Panics,
    Waits,
    Blocks(Arc<Barrier>, Arc<AtomicUsize>),
}

#[async_trait]
impl SkillSource for Source {
    fn name(&self) -> &str {
        "wiki"
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        match self {
            Self::Works => tokio::task::spawn(async {}).await?,
            Self::Fails => return Err("no route to host".into()),
            Self::Panics => panic!("a bug in the source"),
            Self::Waits => std::future::pending().await,
            Self::Blocks(gate, scans) => {
                scans.fetch_add(1, SeqCst);
                gate.wait();
            }
        }
        Ok([Skill::from_text("greet", "Say hello.")?].into_iter().collect())
    }
}

skills_core::register_source!(Source::Works);

fn beside_a_good_skill(source: Source) -> Loader {
    let good = Skill::from_text("good", "It loads.").into_iter().collect();
    Loader::new().scanned(Layer::User, Scope::USER, good).source(Layer::User, Scope::USER, source)
}

fn only_problem(catalog: &Catalog) -> String {
    assert_eq!(catalog["good"].body(), "It loads.");
    let [problem] = catalog.problems() else { panic!("{:?}", catalog.problems()) };
    format!("{} {problem}", problem.code)
}

#[tokio::test]
async fn a_registered_source_is_a_package() {
    assert!(Loader::new().load().await.entries().is_empty());
    assert_eq!(Loader::new().registered().load().await["greet"].layer, Layer::Package);
}

#[tokio::test]
async fn a_source_that_fails_or_panics_is_a_problem() {
    let failed = only_problem(&beside_a_good_skill(Source::Fails).load().await);
    assert!(failed.starts_with("source-failed wiki") && failed.contains("no route"), "{failed}");
    let panicked = only_problem(&beside_a_good_skill(Source::Panics).load().await);
    assert!(panicked.contains("it panicked"), "{panicked}");
}

#[tokio::test]
async fn a_source_that_never_answers_is_given_up_on() {
    let loader = beside_a_good_skill(Source::Waits).timeout(Duration::ZERO);
    assert!(only_problem(&loader.load().await).starts_with("source-timeout wiki"));
}

#[tokio::test]
async fn a_source_that_blocks_costs_no_more_than_two_threads() {
    let (gate, scans) = (Arc::new(Barrier::new(3)), Arc::new(AtomicUsize::new(0)));
    let source = Source::Blocks(gate.clone(), scans.clone());
    let loader = beside_a_good_skill(source).timeout(Duration::ZERO);
    for _ in 0..5 {
        assert!(only_problem(&loader.load().await).starts_with("source-timeout wiki"));
    }
    gate.wait();
    assert_eq!(scans.load(SeqCst), 2);
}
