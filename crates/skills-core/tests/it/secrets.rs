//! Credentials here are put together from pieces, so that no scanner takes this file for a leak.

use proptest::prelude::*;
use skills_core::secrets::{find, redact};

const RANDOM: &str = "q7Zk2Lm9Xw4Rt8Bv1Nc6Hy3Jd5Fg0PsA";

fn issued() -> Vec<String> {
    let mut keys = ["ghp_", "github_pat_", "sk-ant-api03-", "xoxb-", "AIza", "sk_live_"]
        .map(|prefix| format!("{prefix}{RANDOM}"))
        .to_vec();
    keys.push(format!("AKIA{}", RANDOM[..16].to_uppercase()));
    keys.push(format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"));
    let fence = |edge| format!("-----{edge} RSA PRIVATE KEY-----");
    keys.push(format!("{}\n{RANDOM}\n{RANDOM}==\n{}", fence("BEGIN"), fence("END")));
    keys
}

#[test]
fn issued_formats_are_found_and_redacted_whole() {
    for key in issued() {
        let text = format!("Voilà ({key}), thanks");
        let found: Vec<_> = find(&text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, [&key]);
        assert_eq!(redact(&text), "Voilà ([redacted]), thanks");
    }
}

#[test]
fn placeholders_and_long_names_are_not_found() {
    for text in [
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxx",
        "sk-your-key-goes-here-1a2b3c",
        "sk-learn-pipeline-builder-v2",
        "postgres://user:password@localhost/app",
        "postgres://app:${DATABASE_PASSWORD_V2}@db/app",
    ] {
        assert!(find(text).is_empty(), "{text}");
    }
}

#[test]
fn a_real_password_in_an_address_is_found() {
    let text = format!("url = postgres://app:{}@db/app", &RANDOM[..14]);
    let found: Vec<_> = find(&text).into_iter().map(|range| &text[range]).collect();
    assert_eq!(found, [&RANDOM[..14]]);
}

#[test]
fn values_are_redacted_where_people_put_them() {
    for (template, secret) in [
        ("export DB_PASSWORD=§ first", "hunter"),
        ("the password is § by the way", "swordfish"),
        ("mein password: § danke", "größe"),
        ("use password § there", "hunter2"),
        ("set the password to §", "Tr0ub4dor&3"),
        ("{\"api_key\": §}", "\"two words\""),
        ("the API key is §", "abc123def"),
        ("mysql --password § db", "s3cret"),
        ("mysql -uroot -p§ shop", "S3cretPw9"),
        ("the password for prod is § now", "Hunter2xyz"),
        ("the token of the staging API: §", "abc123def"),
        ("postgres://app:§@db.internal/app", "p@ss:w0rd"),
        ("curl -u admin:§ localhost", "letmein"),
        ("Authorization: Bearer §", "abc.def.123"),
        ("token: Bearer §", "abc.def.123"),
        ("try § now", RANDOM),
        ("try § now", "9f86d081884c7d659a2feaa0c55ad015"),
        ("try § now", "wJa7rXUtn/K7MDENG2bPx/RfiCY9zQ4mKEY1uVx8"),
    ] {
        let safe = redact(&template.replace('§', secret)).into_owned();
        assert!(!safe.contains(secret), "{safe}");
        assert_eq!(safe.replace("[redacted] [", "Bearer ["), template.replace('§', "[redacted]"));
    }
}

#[test]
fn what_is_redacted_is_not_redacted_again() {
    for text in [
        "The password is [redacted], so log in.",
        "Send token: [redacted].",
        r#"{"token":[redacted],"user":"bo"}"#,
        r#"{"password": "[redacted]"}"#,
        "postgres://ada:[redacted]@db/skills",
    ] {
        assert_eq!(redact(text), text);
    }
    assert_eq!(redact("token=[redacted],password=abc"), "token=[redacted],password=[redacted]");
    assert_eq!(redact("token=[redacted]hunter2"), "token=[redacted]");
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "The token is expired, so reset the password for me.",
        "The key is to keep basic authentication off.",
        "Open https://example.com:8080/docs/getting-started?page=2 or mail me@example.com",
        "Rename AbstractSingletonProxyFactoryBean in src/main/java/com/example/billing/Invoice.java",
        "Load implementing-zero-trust-network-access, then git push -u origin main",
        "密码在保险箱里",
        "gcc -pthread, docker run -p8080:80, find . -print0",
        "The token for the API is expired",
    ] {
        assert_eq!(redact(text), text);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_key_is_hidden_whatever_stands_around_it(
        before in "(token|password|key| is |://|-u |[ :=\"'@é\n]|-----BEGIN|eyJ|\\.){0,8}",
        after in "\\PC{0,12}",
        key in proptest::sample::select(issued()),
    ) {
        let safe = redact(&format!("{before} {key} {after}")).into_owned();
        prop_assert!(!safe.to_lowercase().contains(&RANDOM[..16].to_lowercase()), "{}", safe);
    }
}
