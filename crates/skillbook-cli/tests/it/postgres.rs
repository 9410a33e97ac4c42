//! A fleet: hosts with nothing in common but a PostgreSQL server, which each test starts.

use std::{collections::BTreeSet, sync::mpsc, thread};

use serde_json::{Value, json};
use skillbook::{Role, Skillbook, Speaker, State};
use throwaway_postgres::Server;

use crate::{
    memory::remember,
    sandbox::{Run, Sandbox, each},
};

const SHARED: &str = "write_to = 'database'\nconsent.tools = 'auto'";

fn host(server: &Server) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("state = '{}'\n{SHARED}", server.url()));
    sandbox
}

fn call(host: &Sandbox, tool: &str, arguments: &Value) -> Run {
    host.run(&["call", tool, &arguments.to_string(), "--json"])
}

fn create(host: &Sandbox, name: &str) -> Run {
    let description = format!("Use when the user asks for {name}");
    call(host, "skill_create", &json!({"name": name, "description": description, "body": "Do it."}))
}

/// The export's lines, without regard to their order, which differs between the engines.
fn contents(host: &Sandbox) -> BTreeSet<String> {
    host.run(&["state", "export", "-"]).stdout.lines().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn two_hosts_share_one_library() {
    let server = Server::start().unwrap();
    let (one, other) = (host(&server), host(&server));
    let turn = |host: &Sandbox| host.json(&["turn", "--session", "s", "I ask for a rollback"]);
    assert_eq!(turn(&other)["skills"], json!([]));

    create(&one, "rollback").assert_says(0, &[]);
    remember(&one, "local", "Is vegetarian");

    let next = turn(&other);
    assert_eq!(next["skills"], json!(["rollback"]));
    assert!(next["memory"].as_str().unwrap().contains("Is vegetarian"));
    assert_eq!(turn(&one)["skills"], json!([]), "the session has it already");
    assert_eq!(one.json(&["show", "rollback"])["recalled"], 1);

    other.json(&["feedback", "down", "--session", "s", "--note", "Too slow"]);
    assert_eq!(each(&one.json(&["feedback", "list"])["feedback"], "text"), ["Too slow"]);
    other.json(&["undo"]);
    assert_eq!(one.run(&["show", "rollback"]).code, 1);
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn hosts_that_start_together_migrate_once() {
    let server = Server::start().unwrap();
    let hosts: Vec<_> = (0..12).map(|_| host(&server)).collect();
    thread::scope(|scope| {
        for (number, host) in hosts.iter().enumerate() {
            // A migration that ran twice would fail, since its tables exist.
            scope.spawn(move || remember(host, "local", &format!("Owns host {number}")));
        }
    });
    assert_eq!(each(&hosts[0].json(&["memory"])["facts"], "fact").len(), 12);
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn while_the_server_is_down_writes_fail_and_folders_load() {
    let mut server = Server::start().unwrap();
    let host = host(&server);
    host.skill("deploy", "Use when deploying", "Ship it.");
    server.crash().unwrap();

    let reads = [
        host.run(&["list"]),
        host.run(&["turn", "--session", "s", "$deploy"]),
        call(&host, "load_skill", &json!({"name": "deploy"})),
    ];
    let writes = [
        create(&host, "rollback"),
        call(&host, "memory_add", &json!({"fact": "x", "kind": "note"})),
    ];

    for read in &reads {
        assert!(read.code == 0 && read.stdout.contains("deploy"), "{read:#?}");
    }
    for write in &writes {
        write.assert_says(
            1,
            &["postgres://skillbook@127.0.0.1", "check that the server is running"],
        );
    }
    assert!(!format!("{reads:?} {writes:?}").contains(server.password()));
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn one_dream_runs_across_the_fleet() {
    let server = Server::start().unwrap();
    let (one, other) = (host(&server), host(&server));
    create(&one, "rollback").assert_says(0, &[]);
    // The other host tries to dream while the first waits for its summary.
    let (sender, endings) = mpsc::channel();
    let model = scripted_model::Server::answering(move |_| {
        sender.send(other.json(&["dream"])["ending"].clone()).unwrap();
        scripted_model::Reply::text("Rolls a release back")
    });
    one.write(
        "project/model.toml",
        format!("model = {{ name = 'm', base_url = '{}' }}", model.url()),
    );

    one.json(&["dream", "--config", "model.toml"]);
    assert_eq!(endings.try_recv().unwrap(), "already-running");
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn a_wrong_password_is_not_repeated() {
    let server = Server::start().unwrap();
    let url = server.url().replace(server.password(), "hunter2");
    let run = Sandbox::new().run(&["--state", &url, "memory", "--json"]);
    run.assert_says(1, &["check the user and the password"]);
    assert!(!format!("{run:?}").contains("hunter2"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
async fn a_running_host_recovers_whenever_the_server_is_back() {
    let (mut server, folder) = (Server::start().unwrap(), tempfile::tempdir().unwrap());
    server.crash().unwrap();
    let book = Skillbook::builder().folder(&folder).state(State::at(&server.url())).open().await;
    let session = book.unwrap().session("s").await.unwrap();
    let speaker = Speaker::new("a", Role::Member);
    let add = |fact| session.call(&speaker, "memory_add", json!({"fact": fact, "kind": "core"}));

    for fact in ["First", "Second"] {
        assert!(add(fact).await.is_err());
        server.resume().unwrap();
        assert!(add(fact).await.unwrap().content.starts_with("Remembered"));
        server.crash().unwrap();
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn the_state_moves_from_sqlite_to_postgres_and_back() {
    let server = Server::start().unwrap();
    let (before, fleet, after) = (Sandbox::new(), host(&server), Sandbox::new());
    before.configure(&format!("scope = 'user'\n{SHARED}"));
    create(&before, "rollback").assert_says(0, &[]);
    remember(&before, "local", "Is vegetarian");
    before.json(&["turn", "--session", "s", "$rollback"]);
    before.json(&["feedback", "down", "--session", "s", "--note", "Too slow"]);

    for (from, to) in [(&before, &fleet), (&fleet, &after)] {
        let export = from.run(&["state", "export", "-"]).stdout;
        to.run_with_input(&["state", "import", "-"], export).assert_says(0, &[]);
    }
    assert_eq!(contents(&after), contents(&before));
    assert_eq!(fleet.json(&["show", "rollback"])["uses"], 1);
    create(&fleet, "release").assert_says(0, &[]);
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask verify --postgres`"]
fn a_crash_among_a_thousand_writes_loses_none_that_was_acknowledged() {
    let mut server = Server::start().unwrap();
    let hosts: Vec<_> = (0..8).map(|_| host(&server)).collect();
    hosts[0].json(&["turn", "--session", "rated", "$writing-skills"]);
    let (sender, outcomes) = mpsc::channel();
    let (mut acknowledged, mut failed) = (Vec::new(), 0);
    let mut acknowledged_before_crash = 0;

    thread::scope(|scope| {
        for (number, host) in hosts.iter().enumerate() {
            let sender = sender.clone();
            scope.spawn(move || {
                for turn in 0..125 {
                    let name = format!("write-{number}-{turn:03}");
                    let run = write(host, number + turn, &name);
                    sender.send((name, run)).unwrap();
                }
            });
        }
        drop(sender);
        for (count, (name, run)) in outcomes.into_iter().enumerate() {
            // A turn goes on without the state, and only warns.
            let is_outage = run.stderr.contains("cannot use the database");
            if run.code == 0 && !is_outage {
                acknowledged.push(name);
            } else {
                assert!(count > 500 && is_outage, "{run:#?}");
                failed += 1;
            }
            // It stays down for long enough that every host notices.
            if count == 500 {
                acknowledged_before_crash = acknowledged.len();
                server.crash().unwrap();
            } else if count == 520 {
                server.resume().unwrap();
            }
        }
    });

    assert!(failed > 0 && acknowledged.len() > acknowledged_before_crash + 20, "{failed} failed");
    let stored = hosts[0].run(&["state", "export", "-"]).stdout;
    let lost: Vec<_> = acknowledged.iter().filter(|name| !stored.contains(*name)).collect();
    assert!(lost.is_empty(), "{lost:?}");
    // A skill is in the library itself, and not only in its history.
    let listed = hosts[0].json(&["list"]);
    let listed = each(&listed["skills"], "name");
    let created = acknowledged.iter().filter(|name| stored.contains(&format!("asks for {name}")));
    assert!(created.map(String::as_str).all(|name| listed.contains(&name)));
}

/// One of five kinds of write, each of which stores `name`. Those that first read the whole
/// library are the fewest, since they would take most of the time.
fn write(host: &Sandbox, kind: usize, name: &str) -> Run {
    match kind % 10 {
        0 => create(host, name),
        1 => call(host, "agent_create", &json!({"name": name})),
        2 => host.run(&["turn", "--session", name, "$writing-skills"]),
        3 => host.run(&["feedback", "up", "--session", "rated", "--note", name]),
        _ => call(host, "memory_add", &json!({"fact": name, "kind": "note"})),
    }
}
