//! Fits the network that joins the measures into a chance, by stochastic gradient descent.

use std::{array, iter};

use skills_recall::fitting::{Measured, Network};

const UNITS: usize = 23;
/// The direct weight, and one for each unit.
const WIDTH: usize = 1 + UNITS;
/// These kinds have direct weights only. So a lesson for a skill, or the right language, moves its
/// chance the same way whatever the message is.
const DIRECT_ONLY: [&str; 3] = ["previous", "project", "teaching"];

const STEPS: usize = 2000;
const BATCH: usize = 500;
const RATE: f32 = 0.005;
/// Pulls the hidden layer's weights towards 0.
const DECAY: f32 = 0.0004;

type Lanes = [f32; WIDTH];

/// Candidates for messages, each with how much it was wanted.
#[derive(Default)]
pub(crate) struct Table {
    /// The kind and name of each measure.
    columns: Vec<(&'static str, &'static str)>,
    rows: Vec<Row>,
}

struct Row {
    /// The measures that are not 0, by their columns.
    values: Vec<(usize, f32)>,
    target: f32,
    weight: f32,
    fold: usize,
}

/// The weights, or anything else of their shape.
#[derive(Clone)]
struct Parameters {
    start: Lanes,
    /// The first is the direct sum's, and stays 1.
    units: Lanes,
    columns: Vec<Lanes>,
}

/// Descent goes best if each measure has a mean of 0 and a spread of 1.
struct Scale {
    mean: f32,
    spread: f32,
}

impl Table {
    pub(crate) fn add(&mut self, candidate: &Measured, target: f32, weight: f32, fold: usize) {
        let mut values = Vec::new();
        for (kind, measures) in &candidate.kinds {
            for (name, value) in measures.iter().filter(|(_, value)| *value != 0.0) {
                values.push((self.column(kind, name), *value));
            }
        }
        self.rows.push(Row { values, target, weight, fold });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The network for the rows of every fold but one.
    pub(crate) fn fit(&self, left_out: Option<usize>) -> Network {
        let rows: Vec<&Row> = self.rows.iter().filter(|row| Some(row.fold) != left_out).collect();
        let scales = self.scales();
        let mut random = fastrand::Rng::with_seed(1);
        let mut weights = self.first_guess(&mut random);
        let mut squares = Parameters::zeros(self.columns.len());
        for step in 0..STEPS {
            let batch = iter::repeat_with(|| rows[random.usize(..rows.len())]).take(BATCH);
            let gradient = self.gradient(&weights, &scales, batch);
            // RMSProp, with a rate that falls to 0.
            let rate = RATE * (1.0 - step as f32 / STEPS as f32);
            let cells = iter::zip(weights.cells(), squares.cells()).zip(gradient);
            for ((weight, square), gradient) in cells {
                *square = 0.99 * *square + 0.01 * gradient * gradient;
                *weight -= rate * gradient / (square.sqrt() + 1e-6);
            }
        }
        self.network(&weights.unscaled(&scales))
    }

    fn column(&mut self, kind: &'static str, name: &'static str) -> usize {
        let known = self.columns.iter().position(|column| *column == (kind, name));
        known.unwrap_or_else(|| {
            self.columns.push((kind, name));
            self.columns.len() - 1
        })
    }

    /// How many weights a column has.
    fn width_of(&self, column: usize) -> usize {
        if DIRECT_ONLY.contains(&self.columns[column].0) { 1 } else { WIDTH }
    }

    fn scales(&self) -> Vec<Scale> {
        let mut sums = vec![[0.0_f64; 2]; self.columns.len()];
        for (column, value) in self.rows.iter().flat_map(|row| &row.values) {
            sums[*column][0] += f64::from(*value);
            sums[*column][1] += f64::from(value * value);
        }
        let scale = |sums: &[f64; 2]| {
            let [mean, square] = sums.map(|sum| (sum / self.rows.len() as f64) as f32);
            Scale { mean, spread: (square - mean * mean).max(0.0).sqrt() + 0.05 }
        };
        sums.iter().map(scale).collect()
    }

    /// The units must differ from the start, or they would all learn the same.
    fn first_guess(&self, random: &mut fastrand::Rng) -> Parameters {
        let mut weights = Parameters::zeros(self.columns.len());
        let mut scatter = |cells: &mut [f32]| cells.fill_with(|| 0.35 * (random.f32() - 0.5));
        for (column, lanes) in weights.columns.iter_mut().enumerate() {
            scatter(&mut lanes[1..self.width_of(column)]);
        }
        scatter(&mut weights.units[1..]);
        weights.units[0] = 1.0;
        // Few candidates are wanted.
        weights.start[0] = -3.0;
        weights
    }

    /// The gradient of the batch's mean loss, in the order of [`Parameters::cells`].
    fn gradient<'r>(
        &self,
        weights: &Parameters,
        scales: &[Scale],
        batch: impl Iterator<Item = &'r Row>,
    ) -> Vec<f32> {
        // Rows are sparse only as they were measured, so the scales go into the weights.
        let unscaled = weights.unscaled(scales);
        let mut gradient = Parameters::zeros(self.columns.len());
        for row in batch {
            unscaled.add_gradient(row, &mut gradient);
        }
        for (column, Scale { mean, spread }) in scales.iter().enumerate() {
            let lanes = &mut gradient.columns[column];
            for (lane, of_start) in iter::zip(&mut *lanes, gradient.start) {
                *lane = (*lane - mean * of_start) / spread;
            }
            add_times(&mut lanes[1..], &weights.columns[column][1..], DECAY);
            lanes[self.width_of(column)..].fill(0.0);
        }
        add_times(&mut gradient.units, &weights.units, DECAY);
        gradient.units[0] = 0.0;
        gradient.cells().map(|cell| *cell).collect()
    }

    fn network(&self, weights: &Parameters) -> Network {
        let rounded =
            |cells: &[f32]| cells.iter().map(|it| (it * 1000.0).round() / 1000.0).collect();
        let mut network = Network {
            start: rounded(&weights.start),
            units: rounded(&weights.units[1..]),
            ..Network::default()
        };
        for (column, (kind, name)) in self.columns.iter().enumerate() {
            let lanes = rounded(&weights.columns[column][..self.width_of(column)]);
            network.kinds.entry((*kind).to_owned()).or_default().insert((*name).to_owned(), lanes);
        }
        network
    }
}

impl Parameters {
    fn zeros(columns: usize) -> Self {
        Self { start: [0.0; WIDTH], units: [0.0; WIDTH], columns: vec![[0.0; WIDTH]; columns] }
    }

    fn cells(&mut self) -> impl Iterator<Item = &mut f32> {
        [&mut self.start, &mut self.units].into_iter().chain(&mut self.columns).flatten()
    }

    /// The weights that give the same sums for measures that are not scaled.
    fn unscaled(&self, scales: &[Scale]) -> Self {
        let mut unscaled = self.clone();
        for (lanes, Scale { mean, spread }) in iter::zip(&mut unscaled.columns, scales) {
            *lanes = lanes.map(|weight| weight / spread);
            add_times(&mut unscaled.start, lanes, -mean);
        }
        unscaled
    }

    fn add_gradient(&self, row: &Row, gradient: &mut Self) {
        let mut sums = self.start;
        for (column, value) in &row.values {
            add_times(&mut sums, &self.columns[*column], *value);
        }
        let is_active = |lane: usize| lane == 0 || sums[lane] > 0.0;
        let outputs: Lanes = array::from_fn(|lane| if is_active(lane) { sums[lane] } else { 0.0 });
        let slopes: Lanes =
            array::from_fn(|lane| if is_active(lane) { self.units[lane] } else { 0.0 });
        let log_odds = iter::zip(outputs, self.units).map(|(output, weight)| output * weight).sum();
        let error = row.weight * (logistic(log_odds) - row.target) / BATCH as f32;

        add_times(&mut gradient.units, &outputs, error);
        add_times(&mut gradient.start, &slopes, error);
        for (column, value) in &row.values {
            add_times(&mut gradient.columns[*column], &slopes, error * value);
        }
    }
}

fn add_times(sums: &mut [f32], terms: &[f32], factor: f32) {
    for (sum, term) in iter::zip(sums, terms) {
        *sum += term * factor;
    }
}

pub(crate) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chance(network: &Network, strength: f32, lesson: f32) -> f32 {
        let mut sums = network.start.clone();
        add_times(&mut sums, &network.kinds["words"]["strength"], strength);
        add_times(&mut sums, &network.kinds["teaching"]["lesson"], lesson);
        let hidden = iter::zip(&sums[1..], &network.units).map(|(sum, unit)| sum.max(0.0) * unit);
        logistic(sums[0] + hidden.sum::<f32>())
    }

    #[test]
    fn a_bend_is_learned_and_the_fold_that_is_left_out_is_not() {
        let rows = [(0.0, 0.0, 0.1), (1.0, 0.0, 0.7), (2.0, 0.0, 0.1), (0.0, 1.0, 0.5)];
        let mut table = Table::default();
        for (strength, lesson, target) in rows {
            let kinds = vec![
                ("words", vec![("strength", strength)]),
                ("teaching", vec![("lesson", lesson)]),
            ];
            let candidate = Measured { skill: String::new(), kinds };
            table.add(&candidate, target, 1.0, 0);
            table.add(&candidate, 1.0, 1.0, 1);
        }
        let network = table.fit(Some(1));
        for (strength, lesson, target) in rows {
            let chance = chance(&network, strength, lesson);
            assert!((chance - target).abs() < 0.05, "{strength} and {lesson} give {chance}");
        }
        assert_eq!(network.kinds["teaching"]["lesson"].len(), 1);
    }
}
