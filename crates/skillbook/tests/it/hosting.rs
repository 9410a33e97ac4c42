//! What a host can do that the program never does.

use jiff::Timestamp;
use serde_json::json;
use skillbook::{Role, Speaker, TurnOptions, skills_context::Delivery};
use skills_core::{BoxError, Layer, Scan, Skill, SkillSource, async_trait, model::Request};

use crate::host::{
    MINUTES_BODY, ROLL_BACK, ROLLBACK_BODY, Script, SkillFolder, calls, owner, says,
};

#[path = "../../examples/agent.rs"]
#[expect(dead_code, reason = "its `main` only reads arguments")]
mod example;

#[tokio::test]
async fn the_example_loop_recalls_and_runs_tools() {
    let model = Script::new([calls("load_skill", json!({"name": "minutes"})), says("Done.")]);
    let folder = SkillFolder::new();
    let session = folder.open().await.session("chat").await.unwrap();
    let mut request = Request::default();
    assert_eq!(example::answer(&session, &*model, &mut request, ROLL_BACK).await.unwrap(), "Done.");
    assert!(request.system.contains("minutes") && request.tools[0].name == "load_skill");
    assert_eq!([ROLLBACK_BODY, MINUTES_BODY].map(|text| model.times_sent(text)), [1, 1]);
}

struct Wiki(Option<&'static str>);

#[async_trait]
impl SkillSource for Wiki {
    fn name(&self) -> &str {
        "wiki"
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let mut scan = Scan::default();
        scan.skills.push(Skill::from_text("rollback", self.0.ok_or("the wiki is down")?)?.into());
        Ok(scan)
    }
}

#[tokio::test]
async fn a_hosts_source_takes_its_place_among_the_layers_and_its_failure_hides_nothing() {
    let (folder, page) = (SkillFolder::new(), "From the wiki.");
    for (layer, page, body) in [
        (Layer::Project, Some(page), ROLLBACK_BODY),
        (Layer::User, Some(page), page),
        (Layer::User, None, ROLLBACK_BODY),
    ] {
        let book = folder.builder().source(layer, Wiki(page)).open().await.unwrap();
        let catalog = book.catalog().await;
        assert_eq!(catalog["rollback"].body(), body);
        let is_reported = catalog.problems().iter().any(|it| it.message.contains("wiki is down"));
        assert_eq!(is_reported, page.is_none());
    }
}

#[tokio::test]
async fn racing_turns_of_one_session_give_a_skill_once() {
    let folder = SkillFolder::new();
    let (session, mut turns) = (folder.open().await.session("chat").await.unwrap(), Vec::new());
    for session in std::iter::repeat_n(session, 8) {
        turns.push(tokio::spawn(async move { session.turn(&owner(), ROLL_BACK).await }));
    }
    let mut given = Vec::new();
    for turn in turns {
        given.extend(turn.await.unwrap().unwrap().skills);
    }
    assert_eq!(given, ["rollback"]);
}

#[tokio::test]
async fn a_pointer_is_no_use_until_the_host_reports_the_load() {
    let (folder, now) = (SkillFolder::new(), "2030-01-02T03:04:05Z".parse::<Timestamp>().unwrap());
    let book = folder.builder().clock(move || now).open().await.unwrap();
    let (session, mut options) = (book.session("chat").await.unwrap(), TurnOptions::default());
    options.delivery = Some(std::sync::Arc::new(|_| Delivery::pointer("Open it.")));
    let context = session.turn_with(&owner(), ROLL_BACK, &options).await.unwrap().context;
    assert!(context.contains("(Open it.)") && !context.contains(ROLLBACK_BODY));

    let catalog = book.catalog().await;
    assert_eq!(catalog["rollback"].notes.usage.uses, 0);
    session.loaded(&catalog["rollback"]).await.unwrap();
    let usage = book.catalog().await["rollback"].notes.usage;
    assert_eq!((usage.uses, usage.last_used), (1, Some(now)));
}

#[tokio::test]
async fn one_session_offers_each_speaker_the_tools_of_their_role() {
    let folder = SkillFolder::new();
    let session = folder.open().await.session("chat").await.unwrap();
    let member = Speaker::new("bob", Role::Member);
    let can_delete = |speaker| session.tools(speaker).iter().any(|it| it.name == "skill_delete");
    assert_eq!((can_delete(&owner()), can_delete(&member)), (cfg!(feature = "registry"), false));
    assert!(!session.call(&member, "skill_delete", json!({"name": "minutes"})).await.unwrap().ok);
}
