//! Whatever a model sends, it gets a reply, and nothing outside the write folder is touched.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::Value;
use skillbook::{
    Config, Environment, Role, Skillbook, Speaker, State, skills_registry::Policy,
    skills_tools::Profile,
};

fn value() -> impl Strategy<Value = Value> {
    let bytes = prop::collection::vec(any::<u8>(), 0..40);
    let text = prop_oneof![
        bytes.prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        "(deploy|note|event|2027-02-30|\\.\\.|/|-|: |\n|---|\0|é|\\$ARGUMENTS){1,3}",
        "[a-z]{1,3}",
    ];
    let leaf = prop_oneof![
        12 => text.prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::from),
        2 => Just(Value::Null),
    ];
    prop_oneof![6 => leaf.clone(), 1 => prop::collection::vec(leaf, 0..3).prop_map(Value::from)]
}

async fn call_all(profile: Profile, calls: Vec<(Index, Vec<Value>)>) {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("skills");
    std::fs::create_dir_all(folder.join("deploy")).unwrap();
    std::fs::write(folder.join("deploy/SKILL.md"), "Ship $ARGUMENTS[0].").unwrap();
    let mut config = Config::default();
    (config.consent.tools, config.tools.profile) = (Policy::Auto, profile);
    config.repos_dir = Some(folder.clone());
    let builder = Skillbook::builder().environment(Environment::new(&home)).folder(&folder);
    let book = builder.config(config).state(State::Memory).open().await.unwrap();

    let (session, owner) = (book.session("s").await.unwrap(), Speaker::new("u1", Role::Owner));
    let tools = session.tools(&owner);
    for (which, values) in calls {
        let tool = which.get(&tools);
        let keys = tool.schema["properties"].as_object().unwrap().keys().cloned();
        let reply = session.call(&owner, &tool.name, keys.zip(values).collect()).await.unwrap();
        assert!(!reply.content.is_empty(), "{} said nothing", tool.name);
    }
    assert_eq!(home.path().read_dir().unwrap().count(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_arguments_get_a_reply(
        profile in prop::sample::select(vec![Profile::Default, Profile::Default, Profile::Rockbot, Profile::Compact]),
        calls in prop::collection::vec((any::<Index>(), prop::collection::vec(value(), 1..6)), 40),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(call_all(profile, calls));
    }
}
