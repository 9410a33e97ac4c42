//! What is loaded is what was written, however long it is.

use std::{io, sync::Arc};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use skills_core::{
    Catalog, Files, ResourceError, ResourcePath, Role, Skill, Speaker,
    tool::{Context, Reply},
};
use skills_tools::{Profile, Toolbox};

const SMALL_HOST: usize = 600;

/// Gives the same bytes for any path.
#[derive(Debug)]
struct OneFile(Vec<u8>);

impl Files for OneFile {
    fn source(&self, skill: &Skill) -> io::Result<Vec<u8>> {
        Ok(skill.text().into())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        Vec::new()
    }

    fn resource(&self, _: &Skill, _: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        Ok(self.0.clone())
    }
}

fn library(body: &str, file: impl Into<Vec<u8>>) -> Catalog {
    let skill = Skill::from_text("guide", &format!("---\ndescription: Use it\n---\n{body}"));
    let skill = skill.unwrap().with_path("/skills/guide/SKILL.md");
    [skill.with_files(Arc::new(OneFile(file.into())))].into_iter().collect()
}

fn call(catalog: &Catalog, tool: &str, arguments: Value) -> Reply {
    let speaker = Speaker::new("u1", Role::Member);
    let mut context = Context::new(&speaker, catalog, jiff::Timestamp::UNIX_EPOCH);
    context.max_reply_bytes = SMALL_HOST;
    let tools = Toolbox::new(Profile::Default, []);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(tools.call(context, tool, arguments)).unwrap()
}

/// Reads on for as long as it is told to, and joins the pages.
fn read_all(catalog: &Catalog, resource: Option<&str>) -> String {
    let mut text = String::new();
    for page in 1.. {
        let arguments = json!({"name": "guide", "resource": resource, "page": page});
        let reply = call(catalog, "load_skill", arguments);
        assert!(reply.ok && json!(reply.content).to_string().len() <= SMALL_HOST, "{reply:?}");
        assert_eq!(reply.loaded.is_some(), page == 1 && resource.is_none());
        let footer = format!("\n[Page {page} of ");
        let (content, footer) = reply.content.rsplit_once(&footer).unwrap_or((&reply.content, ""));
        text += content;
        if !footer.contains(&format!("\"page\": {}", page + 1)) {
            break;
        }
    }
    text
}

/// Any characters, among all that was ever escaped or filled in.
fn text() -> impl Strategy<Value = String> {
    let known = r#"</?(skill|memory|recalled_skills)>|\{baseDir\}|\$\{CLAUDE_SKILL_DIR\}|\$ARGUMENTS|\\?\$1|&lt;|```|load_skill|\r?\n|["\t\x1b\u{feff}\u{202e}]"#;
    let piece = prop_oneof![known, r"[^\x00]{0,12}"];
    prop::collection::vec(piece, 0..120).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_body_comes_back_as_it_was_written(text in text()) {
        // A skill's own line ends are `\n`, and the blank lines around its body are no part of it.
        let body = format!("Start.{}End.", text.replace('\r', ""));
        let loaded = read_all(&library(&body, ""), None);
        prop_assert!(loaded.ends_with(&format!("\n\n{body}")), "{}", loaded);
    }

    #[test]
    fn any_text_resource_comes_back_as_it_was_written(text in text()) {
        prop_assert_eq!(read_all(&library("Read it.", text.as_str()), Some("file")), text);
    }
}

#[test]
fn placeholders_that_stay_are_explained() {
    let loaded = read_all(&library("Run `{baseDir}/run.sh $ARGUMENTS`.", ""), None);
    assert!(loaded.contains("- {baseDir}/run.sh is /skills/guide/run.sh\n"), "{loaded}");
    assert!(loaded.contains("No arguments were given"), "{loaded}");
}

#[test]
fn other_bytes_are_refused_with_their_place() {
    for bytes in [&b"%PDF-1.7\nstream"[..], b"\x89PNG\r\n", b"caf\xe9"] {
        let arguments = json!({"name": "guide", "resource": "file"});
        let reply = call(&library("Read it.", bytes), "load_skill", arguments);
        assert!(!reply.ok && reply.content.ends_with("it is in /skills/guide."), "{reply:?}");
    }
}

#[test]
fn a_page_past_the_end_names_the_last() {
    let reply = call(&library("Short.", ""), "load_skill", json!({"name": "guide", "page": 2}));
    assert_eq!((reply.ok, &*reply.content), (false, "There is no page 2. The last is page 1."));
}

#[test]
fn lists_fit_the_host_too() {
    let skill = |number| Skill::from_text(&format!("n{number}"), &"Count. ".repeat(20)).unwrap();
    let catalog: Catalog = (10..40).map(skill).collect();
    let list = call(&catalog, "skill_list", json!({})).content;
    assert!(list.len() <= SMALL_HOST && list.ends_with("28 more: call again with cursor \"n11\"."));
    let found = call(&catalog, "skill_search", json!({"query": "count", "limit": 30})).content;
    assert_eq!(found.lines().count(), 2);
}
