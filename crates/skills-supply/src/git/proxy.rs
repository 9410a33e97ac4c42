//! Gives git the proxy rules that Skillbook's own requests follow.
//!
//! Git reads the variables, but not the settings of macOS or Windows, and it sends a request for
//! this machine to the proxy too. Its own `http.proxy` still outranks a proxy that is named here.

use url::{Host, Url};

/// The variable to set for a fetch from `url`, if git needs one.
pub(super) fn variable(url: &str) -> Option<(String, String)> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    choose(url, is_set, of_system)
}

fn choose(
    url: &str,
    is_set: impl Fn(&str) -> bool,
    of_system: impl Fn(&Url) -> Option<String>,
) -> Option<(String, String)> {
    let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    let local = match url.host()? {
        Host::Domain(name) => (name == "localhost").then(|| name.to_owned()),
        Host::Ipv4(address) => address.is_loopback().then(|| address.to_string()),
        Host::Ipv6(address) => address.is_loopback().then(|| address.to_string()),
    };
    if let Some(host) = local {
        return Some(("no_proxy".to_owned(), host));
    }
    let name = format!("{}_proxy", url.scheme());
    let is_chosen = |name: &str| is_set(name) || is_set(&name.to_uppercase());
    if is_chosen(&name) || is_chosen("all_proxy") {
        return None;
    }
    Some((name, of_system(&url)?))
}

#[cfg(any(target_os = "macos", windows))]
fn of_system(url: &Url) -> Option<String> {
    let settings = hyper_util::client::proxy::matcher::Matcher::from_system();
    Some(settings.intercept(&url.as_str().parse().ok()?)?.uri().to_string())
}

/// Here the variables are the system's settings.
#[cfg(not(any(target_os = "macos", windows)))]
fn of_system(_: &Url) -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn the_systems_proxy_serves_where_no_variable_names_one_and_never_for_this_machine() {
        for (url, set, expected) in [
            ("https://git.example/a", "", Some(("https_proxy", "system"))),
            ("http://git.example/a", "HTTPS_PROXY", Some(("http_proxy", "system"))),
            ("https://git.example/a", "HTTPS_PROXY", None),
            ("https://git.example/a", "all_proxy", None),
            ("ssh://git.example/a", "", None),
            ("http://localhost:3000/a", "http_proxy", Some(("no_proxy", "localhost"))),
            ("http://[::1]/a", "", Some(("no_proxy", "::1"))),
        ] {
            let chosen = choose(url, |name| name == set, |_| Some("system".to_owned()));
            let chosen = chosen.as_ref().map(|(name, value)| (name.as_str(), value.as_str()));
            assert_eq!(chosen, expected, "{url} with {set}");
        }
    }
}
