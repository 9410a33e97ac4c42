use rails_skills as _;
use skills_core::{Registration, conformance};

#[tokio::test]
async fn the_registered_source_keeps_the_contract() {
    let [registration] = Registration::all()[..] else { panic!("expected one source") };
    conformance::source(&*registration.source()).await;
}
