//! Wrong usage, and input past a limit.

use crate::sandbox::Sandbox;

#[test]
fn wrong_usage_exits_2_unless_the_command_is_hook() {
    let sandbox = Sandbox::new();
    for (line, code) in [
        ("hook --bogus", 0),
        ("--bogus hook", 0),
        ("--bogus=1 --json hook", 0),
        ("--host claude hook", 0),
        ("--role nobody hook", 0),
        ("--agent show hook --bogus", 0),
        ("--state hook --host claude", 0),
        ("shwo hook", 2),
        ("--json shwo hook", 2),
        ("--bogus show hook", 2),
        ("--agent hook list --bogus", 2),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(sandbox.run(&words).code, code, "{line}");
    }
}

#[test]
fn a_batch_refuses_a_line_over_the_limit_and_goes_on() {
    let input = "a".repeat(17 << 20) + "\n{\"id\": 2, \"text\": \"hello\"}\n";
    let run = Sandbox::new().run_with_input(&["recall", "--batch"], input);
    run.assert_says(1, &["line 1", "16 MiB"]);
    let answers: Vec<_> = run.stdout.lines().collect();
    assert!(answers.len() == 2 && answers[1].starts_with(r#"{"id":2,"#), "{answers:?}");
}
