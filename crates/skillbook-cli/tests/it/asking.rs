//! The y/n prompt and the menu, on a terminal.

use crate::{
    managing::{CREATE, DEPLOY},
    sandbox::{Sandbox, each},
    terminal::Terminal,
};

const MENU: &str = "[q]uit?";
const END_OF_INPUT: &str = "\u{4}";

fn ask(sandbox: &Sandbox) -> Terminal {
    Terminal::run(sandbox.command(&["call", "skill_create", CREATE, "--agent", "coder"]))
}

#[test]
fn a_yes_applies_the_change_that_was_shown() {
    let sandbox = Sandbox::new();
    let mut terminal = ask(&sandbox);
    let shown = terminal.expect("[y/n");
    assert!(shown.contains("The agent coder wants to create deploy"), "{shown}");
    assert!(shown.contains("\u{1b}[32m+Ship from a tag.\u{1b}[0m"), "{shown:?}");

    terminal.press("\n").answer("[y/n", "maybe").expect("[y/n");
    assert!(!sandbox.path(DEPLOY).exists());
    terminal.press("Y\n").expect("Done: create deploy.");
    assert_eq!(terminal.exit_code(), 0);
    assert!(sandbox.read(DEPLOY).contains("Ship from a tag."));
}

#[test]
fn a_no_sends_its_reason_to_the_model() {
    let sandbox = Sandbox::new();
    let mut terminal = ask(&sandbox);
    terminal.answer("[y/n", "n").answer("Why not?", "We ship from main");
    terminal.expect("refused the change, and said: We ship from main");
    assert_eq!(terminal.exit_code(), 1);
    assert!(!sandbox.path(DEPLOY).exists());
    assert!(each(&sandbox.json(&["review"])["proposals"], "skill").is_empty());
}

#[test]
fn no_answer_leaves_a_proposal_that_review_asks_about() {
    let sandbox = Sandbox::new();
    let mut terminal = ask(&sandbox);
    terminal.expect("[y/n");
    terminal.press(END_OF_INPUT).expect("as proposal 1");

    let mut command = sandbox.command(&["review", "approve", "1"]);
    command.env("NO_COLOR", "1");
    let mut terminal = Terminal::run(command);
    let shown = terminal.expect("[y/n");
    assert!(shown.contains("+Ship from a tag.") && !shown.contains('\u{1b}'), "{shown:?}");
    assert_eq!(terminal.press("y\n").exit_code(), 0);
    assert!(sandbox.path(DEPLOY).exists());
}

#[test]
fn the_menu_creates_edits_views_exports_deletes_and_imports() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["skill", "coder"]);
    command.env("EDITOR", "cp '../typed text.md'");
    let mut menu = Terminal::run(command);

    sandbox.write("typed text.md", "Run the tests.\n");
    menu.answer(MENU, "c").answer("Name:", "testing").expect("1. coder/testing: Run the tests.");
    sandbox.write("typed text.md", "Run clippy.\n\nThen the tests.\n");
    menu.answer(MENU, "e").answer("Which one?", "1").expect("1. coder/testing: Run clippy.");
    menu.answer(MENU, "v").answer("Which one?", "testing").expect("Then the tests.");
    menu.answer(MENU, "x").answer("Which one?", "1").answer("File:", "out.md").expect("Exported");
    assert_eq!(sandbox.read("project/out.md"), sandbox.read("typed text.md"));

    menu.answer(MENU, "d")
        .answer("Which one?", "1")
        .answer("[y/n]", "n")
        .expect("1. coder/testing");
    menu.answer(MENU, "d").answer("Which one?", "1").answer("[y/n]", "y").expect("none yet");
    menu.answer(MENU, "i").answer("folder:", "out.md").answer("Name", "").expect("1. coder/out");
    assert_eq!(menu.answer(MENU, "q").exit_code(), 0);
    assert_eq!(sandbox.run(&["skill", "coder", "--show"]).stdout, "coder/out: Run clippy.\n");
}

#[test]
fn the_menu_outlives_mistakes_and_keeps_what_it_cannot_save() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["skill", "--role", "member"]);
    command.env("EDITOR", "cp ../typed.md").env("TMPDIR", sandbox.path("home"));
    let mut menu = Terminal::run(command);

    menu.answer(MENU, "z").expect("is no choice");
    menu.answer(MENU, "v").expect("no skill yet");
    menu.answer(MENU, "c").answer("Name:", "../x").expect("cannot be a name");
    menu.answer(MENU, "c").answer("Name:", "notes").expect("failed, so nothing was saved");

    sandbox.write("typed.md", "An hour's work.");
    menu.answer(MENU, "c").answer("Name:", "notes").expect("your text is kept in ");
    assert_eq!(sandbox.read(&menu.expect(".md")), "An hour's work.");
    menu.expect(MENU);
    assert_eq!(menu.press(END_OF_INPUT).exit_code(), 0);
}

#[test]
fn an_import_asks_before_it_replaces_a_skill() {
    let sandbox = Sandbox::new();
    sandbox.write(DEPLOY, "Old.").write("deploy.md", "New.");
    for (answer, code, text) in [("n", 1, "Old."), ("y", 0, "New.")] {
        let mut terminal = Terminal::run(sandbox.command(&["import", "../deploy.md"]));
        assert_eq!(terminal.answer("[y/n]", answer).exit_code(), code);
        assert_eq!(sandbox.read(DEPLOY), text);
    }
}
