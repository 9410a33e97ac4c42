//! The fitted model that joins all evidence into one chance.
//!
//! Each measure of each kind of evidence has a direct weight on the log-odds that the skill is
//! wanted, as in a logistic regression. Some also feed one small hidden layer, since a shared word
//! means one thing in a request that stands by itself and another in talk about the code at hand.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize};

use crate::jobs::Classifier;

/// Everything that `cargo xtask fit` fits.
#[derive(Debug)]
pub struct Fitted {
    /// Tells which jobs a message is about.
    pub classifier: Classifier,
    /// The weights of the measures.
    pub weights: Weights,
}

/// One network for recall by words alone, and one for recall with embeddings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Weights {
    /// Without embeddings.
    pub lexical: Network,
    /// With embeddings.
    pub semantic: Network,
}

/// From measures to log-odds. Each list of weights opens with the direct one, and may go on with
/// one for each hidden unit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Network {
    /// The sums when nothing is known.
    pub start: Vec<f32>,
    /// What each hidden unit adds to the log-odds, times its sum if that is positive.
    pub units: Vec<f32>,
    /// The weights of each measure, by its kind of evidence and its name.
    #[serde(flatten)]
    pub kinds: BTreeMap<String, BTreeMap<String, Vec<f32>>>,
}

/// The evidence on one skill so far.
pub(crate) struct Tally<'n> {
    network: &'n Network,
    sums: Vec<f32>,
}

/// One number that a kind of evidence finds for a skill. It is 0 where it finds nothing.
pub type Measure = (&'static str, f32);

static SHIPPED: LazyLock<Arc<Fitted>> = LazyLock::new(|| {
    let weights = toml::from_str(include_str!("chance/weights.toml"));
    Arc::new(Fitted {
        classifier: Classifier::new(include_str!("jobs/weights.tsv")),
        weights: weights.expect("every test reads this file"),
    })
});

impl Fitted {
    /// The weights that are part of this crate.
    pub fn shipped() -> Arc<Self> {
        Arc::clone(&SHIPPED)
    }
}

impl<'n> Tally<'n> {
    pub(crate) fn new(network: &'n Network) -> Self {
        Self { network, sums: network.start.clone() }
    }

    pub(crate) fn add(&mut self, kind: &str, measures: &[Measure]) {
        let Some(of_kind) = self.network.kinds.get(kind) else { return };
        for (name, value) in measures {
            let weights = of_kind.get(*name).into_iter().flatten();
            for (sum, weight) in self.sums.iter_mut().zip(weights) {
                *sum += weight * value;
            }
        }
    }

    pub(crate) fn log_odds(&self) -> f32 {
        let Some((direct, hidden)) = self.sums.split_first() else { return 0.0 };
        let units = hidden.iter().zip(&self.network.units);
        direct + units.map(|(sum, weight)| sum.max(0.0) * weight).sum::<f32>()
    }
}
