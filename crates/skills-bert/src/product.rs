//! The matrix product, in which the encoder spends nearly all of its time.
//!
//! General libraries first copy the weights into a layout of their own, which takes longer than a
//! short message's whole product. This reads the left side where it lies, and copies only the right.

use std::ops::Range;

use rten_simd::{
    Isa, SimdOp,
    ops::{BitOps, NumOps},
};

/// Rows of the right side that are taken at once. With [`WIDEST`] columns they fit in L1.
const DEPTH: usize = 192;
/// Rows of the left side that are taken at once, and stay in L2. Each tile's height divides it.
const HEIGHT: usize = 192;
/// Two vectors of the widest kind.
const WIDEST: usize = 32;

/// Part of a matrix that is stored row by row.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// From the first value of the part on.
    pub(crate) values: &'a [f32],
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// The distance from one row to the next.
    pub(crate) stride: usize,
}

impl<'a> View<'a> {
    pub(crate) fn whole(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self { values, rows, columns, stride: columns }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.columns]
    }
}

/// Adds `left × right` to `sum`, whose rows are `stride` apart.
pub(crate) fn add_product(left: View, right: View, sum: &mut [f32], stride: usize) {
    assert_eq!(left.columns, right.rows);
    Product { left, right, sum, stride }.dispatch();
}

struct Product<'a> {
    left: View<'a>,
    right: View<'a>,
    sum: &'a mut [f32],
    stride: usize,
}

/// A block of the right side, padded with zeros. No vector in it straddles two cache lines.
#[repr(align(64))]
struct Panel([[f32; WIDEST]; DEPTH]);

// All below is inlined into a function that `dispatch` compiles for this CPU's instructions.
impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let lanes = isa.f32().len();
        let mut panel = Panel([[0.0; WIDEST]; DEPTH]);
        for rows in blocks(self.left.rows, HEIGHT) {
            for depth in blocks(self.left.columns, DEPTH) {
                for columns in blocks(self.right.columns, 2 * lanes) {
                    self.pack(&mut panel, &depth, &columns);
                    // A tile's sums must stay in registers: AVX-512 has 32, and AVX2 has 16.
                    match (lanes, columns.len() > lanes) {
                        (16, true) => self.tiles::<I, 8, 2>(isa, &panel, &rows, &depth, &columns),
                        (_, true) => self.tiles::<I, 6, 2>(isa, &panel, &rows, &depth, &columns),
                        (_, false) => self.tiles::<I, 8, 1>(isa, &panel, &rows, &depth, &columns),
                    }
                }
            }
        }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn pack(&self, panel: &mut Panel, depth: &Range<usize>, columns: &Range<usize>) {
        for (packed, row) in panel.0.iter_mut().zip(depth.clone()) {
            let values = &self.right.row(row)[columns.clone()];
            if let Ok(full) = values.try_into() {
                *packed = full;
            } else {
                *packed = [0.0; WIDEST];
                packed[..values.len()].copy_from_slice(values);
            }
        }
    }

    /// Multiplies these rows by the panel, in tiles of `ROWS` rows and `VECTORS` vectors.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "loops of a fixed length are unrolled")]
    fn tiles<I: Isa, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        isa: I,
        panel: &Panel,
        rows: &Range<usize>,
        depth: &Range<usize>,
        columns: &Range<usize>,
    ) {
        let ops = isa.f32();
        let lanes = ops.len();
        let panel = &panel.0[..depth.len()];
        for first in rows.clone().step_by(ROWS) {
            // Past the last row that one is computed again, and the result is dropped.
            let mut left = [&[][..]; ROWS];
            for row in 0..ROWS {
                let values = self.left.row((first + row).min(rows.end - 1));
                left[row] = &values[depth.start..][..panel.len()];
            }

            let mut sums = [[ops.zero(); VECTORS]; ROWS];
            for step in 0..panel.len() {
                for row in 0..ROWS {
                    let factor = ops.splat(left[row][step]);
                    for vector in 0..VECTORS {
                        let right = ops.load(&panel[step][vector * lanes..]);
                        sums[row][vector] = ops.mul_add(factor, right, sums[row][vector]);
                    }
                }
            }

            let is_whole = first + ROWS <= rows.end && columns.len() == VECTORS * lanes;
            let target = &mut self.sum[first * self.stride + columns.start..];
            if is_whole {
                for row in 0..ROWS {
                    let target = &mut target[row * self.stride..][..VECTORS * lanes];
                    for vector in 0..VECTORS {
                        let target = &mut target[vector * lanes..];
                        ops.store(ops.add(ops.load(target), sums[row][vector]), target);
                    }
                }
            } else {
                let mut tile = [[0.0; WIDEST]; ROWS];
                for row in 0..ROWS {
                    for vector in 0..VECTORS {
                        ops.store(sums[row][vector], &mut tile[row][vector * lanes..]);
                    }
                }
                for (row, values) in tile.iter().enumerate().take(rows.end - first) {
                    add(&mut target[row * self.stride..][..columns.len()], values);
                }
            }
        }
    }
}

#[inline(always)]
fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

/// `0..length` in runs of `size`.
fn blocks(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize, seed: usize) -> Vec<f32> {
        (0..count).map(|n| ((n * n + seed * n) % 19) as f32 - 9.0).collect()
    }

    #[test]
    fn it_equals_three_plain_loops_at_every_edge_of_a_block() {
        let mut shapes = vec![[HEIGHT + 1, DEPTH + 1, 35], [7, 2 * DEPTH, 64], [3, 0, 2]];
        shapes.extend((1..=WIDEST + 1).map(|n| [n, 5, n]));
        for [rows, depth, columns] in shapes {
            // All three matrices are parts of wider ones.
            let left = numbers(rows * (depth + 1), 1);
            let left = View { values: &left, rows, columns: depth, stride: depth + 1 };
            let right = numbers(depth * (columns + 2), 2);
            let right = View { values: &right, rows: depth, columns, stride: columns + 2 };
            let stride = columns + 3;
            let before = numbers(rows * stride, 3);

            let mut expected = before.clone();
            for row in 0..rows {
                for column in 0..columns {
                    for step in 0..depth {
                        expected[row * stride + column] +=
                            left.row(row)[step] * right.row(step)[column];
                    }
                }
            }

            let mut sum = before.clone();
            add_product(left, right, &mut sum, stride);
            assert_eq!(sum, expected);
            // Narrow vectors take other tiles.
            let mut sum = before;
            Product { left, right, sum: &mut sum, stride }.eval(GenericIsa::new());
            assert_eq!(sum, expected);
        }
    }
}
