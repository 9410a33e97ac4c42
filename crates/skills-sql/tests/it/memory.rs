use skills_memory::conformance;

use crate::engines::{Outcome, Place};

on_each_engine!(keeps_the_contract);

async fn keeps_the_contract(place: &Place) -> Outcome {
    Ok(conformance::store(&place.open()).await?)
}
