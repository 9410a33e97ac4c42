use std::sync::Arc;

use serde_json::{Value, json};
use skills_core::{
    BoxError, Role, Speaker, Tool, async_trait,
    tool::{Access, Context, Effect, Reply, Spec},
};
use skills_tools::{Profile, Toolbox};

/// A writing tool that checks nothing itself, and refuses by naming a reading tool.
struct Writer(&'static str);

#[async_trait]
impl Tool for Writer {
    fn spec(&self) -> Spec {
        Spec::new::<()>(self.0, "Writes.", Effect::Adds, Access::Writers)
    }

    async fn call(&self, _: Context<'_>, _: Value) -> Result<Reply, BoxError> {
        Ok(Reply::refused("Read it with load_skill first."))
    }
}

fn toolbox(profile: Profile) -> Toolbox {
    let names = ["skill_create", "skill_delete", "skill_save", "skill_set"];
    Toolbox::new(profile, names.map(|name| Arc::new(Writer(name)) as Arc<dyn Tool>))
}

fn names(profile: &str, role: Role) -> String {
    let specs = toolbox(profile.parse().unwrap()).specs(&Speaker::new("u1", role));
    specs.into_iter().map(|spec| spec.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn profiles_choose_and_name_tools() {
    let reading = "load_skill skill_search skill_list";
    assert_eq!(names("default", Role::Owner), format!("{reading} skill_create skill_delete"));
    assert_eq!(names("default", Role::Member), reading);
    assert_eq!(names("read-only", Role::Owner), reading);
    assert_eq!(names("minimal", Role::Owner), "load_skill");
    assert_eq!(names("rockbot", Role::Admin), "GetSkill ListSkills DeleteSkill SaveSkill");
    assert_eq!(names("raggie", Role::Owner), "GetSkill SetSkill");
}

#[tokio::test]
async fn refusals_use_the_profiles_names() {
    let call = async |role, tool| {
        let (speaker, catalog) = (Speaker::new("u1", role), crate::library());
        let context = Context::new(&speaker, &catalog, jiff::Timestamp::UNIX_EPOCH);
        toolbox(Profile::Raggie).call(context, tool, json!({})).await.unwrap().content
    };
    assert_eq!(call(Role::Owner, "SetSkill").await, "Read it with GetSkill first.");
    assert!(call(Role::Member, "SetSkill").await.starts_with("Only an owner or admin"));
    assert_eq!(
        call(Role::Member, "load_skill").await,
        "No tool \"load_skill\". The tools are: GetSkill."
    );
}
