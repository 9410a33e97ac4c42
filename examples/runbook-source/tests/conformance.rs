use runbook_source::Runbooks;

#[tokio::test]
async fn the_source_keeps_the_contract() {
    let export = concat!(env!("CARGO_MANIFEST_DIR"), "/runbooks.json");
    skills_core::conformance::source(&Runbooks { export: Some(export.into()) }).await;
}
