//! Each way to get the packages, in an empty home with no Rust and no network.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::Value;

use super::{
    claude,
    home::{Home, ROLLBACK},
};
use crate::packages::Packages;

const IN_PYTHON: &str = "import sys, skillbook
session = skillbook.Skillbook().session('chat')
print(session.turn(skillbook.Speaker('u1', 'owner'), sys.argv[1]).context)";

const IN_NODE: &str = "import { Skillbook } from 'skillbook';
const session = await (await Skillbook.open()).session('chat');
console.log((await session.turn({ id: 'u1', role: 'owner' }, process.argv[1])).context);";

/// The hook must outlast these.
const TRANSIENT: [&str; 4] = ["home/.cache", "home/.npm", "home/env", "project/node_modules"];

/// Installs a package, tries its library if it can be imported, and gives the `skillbook` command.
type Way = fn(&Home, &Packages, &Path) -> Result<Vec<String>>;

pub(super) fn check(target: &Path, packages: &Packages, tools: &Path) -> Result<()> {
    let ways: [(&str, Way); 5] =
        [("pip", pip), ("uvx", uvx), ("npm", npm), ("npm --global", npm_global), ("npx", npx)];
    for (name, way) in ways {
        let home = empty_home(target)?;
        let tried = way(&home, packages, tools).and_then(|it| try_program(&home, packages, &it));
        tried.with_context(|| format!("installed with {name}"))?;
        eprintln!("{name}: passed");
    }
    Ok(())
}

fn empty_home(target: &Path) -> Result<Home> {
    let api = Server::answering(|request| match request.body["messages"] {
        Value::Array(_) => claude::reply(None),
        _ => Reply::error(404, "only the model is here"),
    });
    let mut home = Home::new(target, api)?;
    home.skill("project/.agents/skills", &ROLLBACK)?;

    // Where a system's own folder has Rust, it has the shell and Node.js too, and must stay.
    let is_for_rust = |folder: &PathBuf| {
        ["cargo", "skillbook"].iter().any(|name| folder.join(name).exists())
            && !folder.join("sh").exists()
    };
    let path = env::var_os("PATH").unwrap_or_default();
    home.set("PATH", env::join_paths(env::split_paths(&path).filter(|it| !is_for_rust(it)))?);
    home.set("npm_config_offline", "true");
    Ok(home)
}

fn pip(home: &Home, packages: &Packages, tools: &Path) -> Result<Vec<String>> {
    home.run(&tools.join("python"), &["-m", "venv", &text(&home.path("home/env"))])?;
    let programs = home.path("home/env/bin");
    home.run(&programs.join("pip"), &["install", "--no-index", &text(&packages.wheel)])?;
    let context = home.run(&programs.join("python"), &["-c", IN_PYTHON, ROLLBACK.message])?;
    ensure!(context.contains(ROLLBACK.body), "Python recalled {context:?}");
    Ok(vec![text(&programs.join("skillbook"))])
}

fn uvx(_: &Home, packages: &Packages, tools: &Path) -> Result<Vec<String>> {
    let python = format!("--python={}", tools.join("python").display());
    let from = format!("--from={}", packages.wheel.display());
    Ok(vec![text(&tools.join("uvx")), "--offline".into(), python, from, "skillbook".into()])
}

fn npm(home: &Home, packages: &Packages, _: &Path) -> Result<Vec<String>> {
    home.write("project/package.json", "{}")?;
    home.run(Path::new("npm"), &["install", &text(&packages.npm), &text(&packages.npm_platform)])?;
    let arguments = ["--input-type=module", "--eval", IN_NODE, ROLLBACK.message];
    let context = home.run(Path::new("node"), &arguments)?;
    ensure!(context.contains(ROLLBACK.body), "Node.js recalled {context:?}");
    Ok(vec!["npx".into(), "skillbook".into()])
}

fn npm_global(home: &Home, packages: &Packages, _: &Path) -> Result<Vec<String>> {
    let prefix = format!("--prefix={}", home.path("home/.local").display());
    let (main, platform) = (text(&packages.npm), text(&packages.npm_platform));
    home.run(Path::new("npm"), &["install", "--global", &prefix, &main, &platform])?;
    Ok(vec![text(&home.path("home/.local/bin/skillbook"))])
}

fn npx(_: &Home, packages: &Packages, _: &Path) -> Result<Vec<String>> {
    let mut command = vec!["npx".to_owned(), "--yes".to_owned()];
    for package in [&packages.npm, &packages.npm_platform] {
        command.push(format!("--package={}", package.display()));
    }
    command.push("skillbook".to_owned());
    Ok(command)
}

fn try_program(home: &Home, packages: &Packages, command: &[String]) -> Result<()> {
    let ask = |arguments: &[&str]| -> Result<Value> {
        let mut words: Vec<_> = command[1..].iter().map(String::as_str).collect();
        words.extend(arguments);
        words.push("--json");
        Ok(home.run(Path::new(&command[0]), &words)?.parse()?)
    };
    let hits = ask(&["recall", ROLLBACK.message])?;
    ensure!(hits["hits"][0]["name"] == ROLLBACK.name, "the program recalled {hits}");
    ask(&["setup", "claude"])?;

    for transient in TRANSIENT.map(|folder| home.path(folder)) {
        if transient.exists() {
            fs::remove_dir_all(transient)?;
        }
    }
    // With no launcher before it, the hook is as quick as the native program.
    let settings: Value = fs::read_to_string(home.path("home/.claude/settings.json"))?.parse()?;
    let hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str();
    let program = hook.and_then(|line| line.split(' ').next()).context("there is no hook")?;
    let registered = fs::read(program).with_context(|| format!("{program} is gone"))?;
    ensure!(registered == fs::read(&packages.program)?, "{program} is not the native program");

    home.run(&home.host("claude"), &["-p", ROLLBACK.message])?;
    home.expect_sent(&[ROLLBACK.body, "mcp__skillbook"], &[])
}

fn text(path: &Path) -> String {
    path.display().to_string()
}
