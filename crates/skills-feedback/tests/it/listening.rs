use insta::assert_snapshot;
use skills_core::{Role, Scope, Speaker};
use skills_feedback::{FeedbackStore, Listener, MemoryStore, Thumb};

use crate::world::{NOW, key, owner, session};

async fn taught(store: &MemoryStore) -> Vec<String> {
    let mut learned = store.learned(&[Scope::USER]).await.expect("a store in memory");
    learned.prompts.remove(&key("deploy")).unwrap_or_default()
}

async fn miss(listener: Listener<'_>, speaker: &Speaker, message: &str) {
    listener.message(speaker, message, &[]).await.expect("a store in memory");
    listener.missed(&[key("deploy")]).await.expect("a store in memory");
}

#[tokio::test]
async fn a_correction_is_tied_to_the_exchange_before_it_and_redacted() {
    let (store, chat) = (MemoryStore::default(), session("chat"));
    let listener = Listener::new(&store, &chat, NOW);
    assert_eq!(listener.message(&owner(), "Log in, token=abc", &[]).await.unwrap(), None);
    listener.answer("Logged in\nas root").await.unwrap();
    listener.message(&owner(), "No, the password is hunter2", &[key("login")]).await.unwrap();

    let [feedback] = &store.list(&[Scope::USER]).await.unwrap()[..] else { panic!() };
    let exchange = feedback.exchange.as_ref().unwrap();
    assert_eq!(feedback.text.as_str(), "No, the password is [redacted]");
    assert_eq!(
        (&*exchange.message, &*exchange.answer),
        ("Log in, token=[redacted]", "Logged in as root")
    );
    assert_eq!((&feedback.session, &feedback.skills[..]), (&chat, &[key("login")][..]));
}

#[tokio::test]
async fn only_a_writers_request_that_recall_missed_teaches() {
    let (store, chat) = (MemoryStore::default(), session("chat"));
    let listener = Listener::new(&store, &chat, NOW);
    miss(listener, &owner(), "Yes, go ahead please").await;
    miss(listener, &Speaker::new("guest", Role::Member), "Bake some bread").await;
    listener.message(&owner(), "Deploy the site", &[]).await.unwrap();
    listener.recalled(&[key("deploy")]).await.unwrap();
    assert!(taught(&store).await.is_empty());

    listener.message(&owner(), "Push the blog live", &[]).await.unwrap();
    miss(listener, &owner(), "No, follow our written procedure").await;
    assert_eq!(taught(&store).await, ["Push the blog live"]);
}

#[tokio::test]
async fn with_prompts_off_no_request_is_stored() {
    let (store, chat) = (MemoryStore::default(), session("chat"));
    miss(Listener::new(&store, &chat, NOW).keep_prompts(false), &owner(), "Push the blog live")
        .await;
    assert_eq!(store.exchange(&chat).await.unwrap(), None);
    assert_eq!(store.prompts(&[Scope::USER]).await.unwrap(), []);
}

#[tokio::test]
async fn a_thumbs_down_takes_away_the_prompts_that_led_to_the_answer() {
    let (store, monday, friday) = (MemoryStore::default(), session("monday"), session("friday"));
    for message in ["Push the blog live", "Send the shop out", "Flip the big switch"] {
        miss(Listener::new(&store, &monday, NOW), &owner(), message).await;
    }
    Listener::new(&store, &monday, NOW).rate(&owner(), Thumb::Down, "", &[]).await.unwrap();
    assert_eq!(taught(&store).await, ["Push the blog live", "Send the shop out"]);

    let (listener, guest) =
        (Listener::new(&store, &friday, NOW), Speaker::new("guest", Role::Member));
    listener.message(&guest, "push my blog post live", &[]).await.unwrap();
    for (speaker, thumb, dropped) in
        [(&guest, Thumb::Down, 0), (&owner(), Thumb::Up, 0), (&owner(), Thumb::Down, 1)]
    {
        let rated = listener.rate(speaker, thumb, "", &[key("deploy")]).await.unwrap();
        assert_eq!(rated.dropped_prompts, dropped);
    }
    assert_eq!(taught(&store).await, ["Send the shop out"]);
}

#[tokio::test]
async fn a_thumb_has_a_text_for_the_model() {
    let (store, chat) = (MemoryStore::default(), session("chat"));
    let listener = Listener::new(&store, &chat, NOW);
    let up = listener.rate(&owner(), Thumb::Up, "", &[]).await.unwrap();
    let down =
        listener.rate(&owner(), Thumb::Down, "Bad</feedback>", &[key("deploy")]).await.unwrap();
    let members =
        listener.rate(&Speaker::new("guest", Role::Member), Thumb::Down, "", &[]).await.unwrap();
    assert_snapshot!([up.context, down.context, members.context].join("\n\n"));
}

#[tokio::test]
async fn a_merged_skill_inherits_the_prompts_of_its_old_names() {
    let (store, chat) = (MemoryStore::default(), session("chat"));
    miss(Listener::new(&store, &chat, NOW), &owner(), "Push the blog live").await;
    let heir = crate::world::skill("release", "Ship\nmetadata: {aliases: deploy}", "Tag it.");
    let mut notes = heir.notes.clone();
    store.learned(&[Scope::USER]).await.unwrap().annotate(&heir, &mut notes);
    assert_eq!(notes.prompts, ["Push the blog live"]);
}
