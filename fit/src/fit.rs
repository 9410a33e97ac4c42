//! Fits all weights, so that no message is ever judged by weights that have seen its project.

use std::sync::Arc;

use skills_recall::fitting::{self, Classifier, Fitted, Network, Weights};

use crate::{
    classifier::{self, Row},
    examples::JobExample,
    network::Table,
    replay::{self, Teachers, Teaching},
    set::{Label, Set},
};

const FOLDS: usize = 5;
/// An acceptable skill is neither needed nor a nuisance: it counts as this much wanted.
const ACCEPTABLE: f32 = 0.5;

pub(crate) struct Fit {
    /// Fitted on everything.
    pub(crate) whole: Fitted,
    /// Each fitted without the messages of its fold.
    pub(crate) by_fold: Vec<Arc<Fitted>>,
}

pub(crate) fn cross_validate(sets: &[Set], examples: &[JobExample]) -> Fit {
    let written: Vec<Row> = examples.iter().map(Row::of_example).collect();
    let labelled = classifier::rows_of_sets(sets);
    let classifier_without = |fold: Option<usize>| {
        let others = labelled.iter().filter(|(message, _)| Some(message.fold(FOLDS)) != fold);
        classifier::fit(&Vec::from_iter(written.iter().chain(others.map(|(_, row)| row))))
    };
    let unweighted = |classifier| Arc::new(Fitted { classifier, weights: Weights::default() });
    eprintln!("Fitting the job classifier.");
    let classifiers: Vec<_> =
        (0..FOLDS).map(|fold| unweighted(classifier_without(Some(fold)))).collect();

    // The network must learn how far to trust the classifier on messages that are new to it.
    eprintln!("Fitting the chances.");
    let [lexical, semantic] = measure(sets, &classifiers);
    let shipped = &Fitted::shipped().weights;
    let lexical = fit_or_keep(&lexical, &shipped.lexical);
    let semantic = fit_or_keep(&semantic, &shipped.semantic);

    let by_fold = classifiers.iter().enumerate().map(|(fold, fitted)| {
        let weights =
            Weights { lexical: lexical.1[fold].clone(), semantic: semantic.1[fold].clone() };
        let classifier = Classifier::new(fitted.classifier.as_str().to_owned());
        Arc::new(Fitted { classifier, weights })
    });
    let by_fold = by_fold.collect();
    let weights = Weights { lexical: lexical.0, semantic: semantic.0 };
    Fit { whole: Fitted { classifier: classifier_without(None), weights }, by_fold }
}

/// Every candidate of every message: by words alone, and with embeddings.
fn measure(sets: &[Set], by_fold: &[Arc<Fitted>]) -> [Table; 2] {
    let mut tables = [Table::default(), Table::default()];
    for set in sets.iter().filter(|set| set.weight > 0.0) {
        for way in replay::ways(set, &Teaching::ALL) {
            let table = &mut tables[usize::from(way.is_semantic)];
            let teachers = Teachers::new(set, way, by_fold);
            for session in set.sessions() {
                let recaller = teachers.recaller(&session[0], 0.0);
                for (turn, message) in session.iter().enumerate() {
                    let weight = set.weight * way.teaching.weight();
                    for candidate in fitting::measure(&recaller, &way.query(session, turn)) {
                        let target = match set.label(message, &candidate.skill) {
                            Label::Relevant => 1.0,
                            Label::Acceptable => ACCEPTABLE,
                            Label::Wrong => 0.0,
                        };
                        let is_doubtful = target == 0.0 && !message.relevant.is_empty();
                        let weight = if is_doubtful { weight * set.unlabelled } else { weight };
                        table.add(&candidate, target, weight, message.fold(FOLDS));
                    }
                }
            }
        }
    }
    tables
}

/// With no model there are no rows for embeddings, and the present weights stay.
fn fit_or_keep(table: &Table, present: &Network) -> (Network, Vec<Network>) {
    let fit = |left_out| if table.is_empty() { present.clone() } else { table.fit(left_out) };
    (fit(None), (0..FOLDS).map(Some).map(fit).collect())
}
