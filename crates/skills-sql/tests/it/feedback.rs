use jiff::Timestamp;
use skills_core::Scope;
use skills_feedback::{FeedbackStore, conformance};

use crate::engines::{Outcome, Place};

on_each_engine!(
    keeps_the_contract,
    keeps_the_contract_of_lessons,
    keeps_the_contract_of_history,
    one_of_many_hosts_gets_the_lease
);

async fn keeps_the_contract(place: &Place) -> Outcome {
    conformance::store(&place.open()).await?;
    Ok(conformance::lease_from_the_future(&place.open()).await?)
}

async fn keeps_the_contract_of_lessons(place: &Place) -> Outcome {
    Ok(conformance::lessons(&place.open()).await?)
}

async fn keeps_the_contract_of_history(place: &Place) -> Outcome {
    Ok(conformance::history(&place.open()).await?)
}

async fn one_of_many_hosts_gets_the_lease(place: &Place) -> Outcome {
    let mut hosts = tokio::task::JoinSet::new();
    for host in 0..6 {
        let database = place.open();
        hosts.spawn(async move {
            let (now, until) = (Timestamp::constant(0, 0), Timestamp::constant(60, 0));
            database.lease(&Scope::USER, &host.to_string(), now, until).await
        });
    }
    let answers: Vec<bool> = hosts.join_all().await.into_iter().collect::<Result<_, _>>()?;
    assert_eq!(answers.iter().filter(|has_lease| **has_lease).count(), 1);
    Ok(())
}
