//! Whatever reaches the network goes through the user's proxy, unless it stays on this machine.

use scripted_model::{Reply, Server};

use crate::sandbox::{Run, Sandbox};

/// It is not loopback by name, yet it reaches a server on loopback, and so stands for another host.
const ELSEWHERE: &str = "0.0.0.0";
const HERE: &str = "127.0.0.1";

/// Runs a command that makes a request to a URL.
type Client = fn(&Sandbox, &str) -> std::process::Command;

const CLIENTS: &[(&str, Client)] = &[
    ("the model", |sandbox, url| {
        sandbox.configure(&format!("[model]\nname = 'scripted'\nbase_url = '{url}'"));
        sandbox.command(&["chat", "hello"])
    }),
    #[cfg(feature = "semantic")]
    ("the hub", |sandbox, url| {
        sandbox.configure("[recall]\nmodel = 'acme/tiny'\nsemantic = true");
        let mut embed = sandbox.command(&["embed"]);
        embed.env("HF_ENDPOINT", url);
        embed
    }),
    #[cfg(feature = "supply")]
    ("git", |sandbox, url| sandbox.command(&["add", &format!("{url}/skills.git")])),
];

fn address(server: &Server) -> String {
    server.url().split('/').nth(2).unwrap().to_owned()
}

#[test]
fn every_client_uses_the_proxy_but_not_for_this_machine_or_an_exception() {
    for (name, client) in CLIENTS {
        for (scheme, host, exceptions, is_proxied) in [
            ("http", ELSEWHERE, "", true),
            ("https", ELSEWHERE, "other.example", true),
            ("http", ELSEWHERE, ELSEWHERE, false),
            ("http", HERE, "", false),
            ("http", "localhost", "", false),
        ] {
            let [server, proxy] = [(); 2].map(|()| Server::answering(|_| Reply::error(403, "no")));
            let target = address(&server).replace(HERE, host);
            let sandbox = Sandbox::new();
            let mut command = client(&sandbox, &format!("{scheme}://{target}"));
            command.env("no_proxy", exceptions);
            command.env(format!("{scheme}_proxy"), format!("http://{}", address(&proxy)));
            let run = Run::of(&mut command);

            let was_asked = proxy.requests().iter().any(|request| request.path.contains(&target));
            let routes = (was_asked, !server.requests().is_empty());
            assert_eq!(routes, (is_proxied, !is_proxied), "{name}, {scheme}://{host}: {run:#?}");
        }
    }
}
