//! One file means the same in every build. These tests hold with any set of features.

use std::fs;

use serde_json::json;
use skillbook::{Config, Environment};
use skills_core::Problem;

use crate::host::SkillFolder;

fn load(folder: &SkillFolder, text: &str) -> Result<Config, Problem> {
    let file = folder.0.path().join("settings.toml");
    fs::write(&file, text).unwrap();
    Config::load(&Environment::new(&folder.0), Some(&file))
}

#[tokio::test]
async fn a_key_is_named_if_and_only_if_its_part_was_left_out() {
    let folder = SkillFolder::new();
    for (text, feature, is_built) in [
        ("write_to = 'database'", "`registry`", cfg!(feature = "registry")),
        ("consent.tools = 'auto'", "`registry`", cfg!(feature = "registry")),
        ("dream.max_calls = 1", "`feedback`", cfg!(feature = "feedback")),
        ("memory.budget = 10", "`memory`", cfg!(feature = "memory")),
    ] {
        let book = folder.builder().config(load(&folder, text).unwrap()).open().await.unwrap();
        let catalog = book.catalog().await;
        let warning = catalog.problems().iter().find(|problem| problem.code == "feature-left-out");
        assert_eq!(warning.is_none(), is_built, "{text}");
        assert!(warning.is_none_or(|warning| warning.message.contains(feature)), "{text}");
    }
}

#[test]
fn a_wrong_key_or_value_is_refused_whether_or_not_its_part_is_there() {
    let folder = SkillFolder::new();
    for (text, code) in [
        ("write_to = 'cloud'", "invalid-config"),
        ("consent.tools = 'never'", "invalid-config"),
        ("consent.tool = 'ask'", "unknown-key"),
    ] {
        assert_eq!(load(&folder, text).unwrap_err().code, code, "{text}");
    }
}

#[test]
fn given_settings_are_laid_over_those_of_the_files() {
    let folder = SkillFolder::new();
    let config = load(&folder, "disabled = ['one']\nrecall = { limit = 2, budget = 9 }").unwrap();
    let settings = json!({
        "disabled": ["two"], "recall": {"limit": 1}, "repos_dir": "repos", "timezone": null,
    });
    let config = config.with_settings(&Environment::new(&folder.0), settings).unwrap();
    assert_eq!(config.disabled, ["one", "two"]);
    assert_eq!((config.recall.limit, config.recall.budget), (1, 9));
    assert_eq!(config.repos_dir, Some(Environment::new(&folder.0).resolve("repos")));
    assert_eq!(config.files.len(), 1);
}

#[test]
fn a_wrong_given_setting_is_named_by_its_key() {
    for (settings, start) in [
        (json!({"recall": {"limt": 1}}), "settings.recall.limt: there is no setting"),
        (json!({"scope": "a", "recall": {"limit": "x"}}), "settings.recall.limit: invalid type"),
        (json!({"disabled": "deploy"}), "settings.disabled: invalid type"),
        (json!(["disabled"]), "settings: "),
    ] {
        let refusal = Config::default().with_settings(&Environment::new("."), settings);
        let refusal = refusal.unwrap_err().to_string();
        assert!(refusal.starts_with(start), "{refusal}");
    }
}
