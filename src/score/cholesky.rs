//! Solving with a symmetric, positive definite matrix.

/// The lower triangle `L` for which `L Lᵀ` is the matrix.
pub struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Takes the matrix's lower triangle: row `i` holds columns 0 to `i`.
    pub fn new(mut rows: Vec<Vec<f64>>) -> Cholesky {
        for i in 0..rows.len() {
            let (above, rest) = rows.split_at_mut(i);
            let row = &mut rest[0];
            for (j, other) in above.iter().enumerate() {
                row[j] = (row[j] - dot(&row[..j], other)) / other[j];
            }
            row[i] = (row[i] - dot(&row[..i], row)).sqrt();
        }
        Cholesky { rows }
    }

    /// The vector that the matrix turns into `target`.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let mut solution = self.forward(0, target.iter().copied());
        for (i, row) in self.rows.iter().enumerate().rev() {
            solution[i] /= row[i];
            let found = solution[i];
            solution.iter_mut().zip(&row[..i]).for_each(|(value, factor)| *value -= factor * found);
        }
        solution
    }

    /// The entry at `index` on the diagonal of the matrix's inverse.
    pub fn inverse_diagonal(&self, index: usize) -> f64 {
        let column = self.forward(index, std::iter::once(1.0).chain(std::iter::repeat(0.0)));
        dot(&column, &column)
    }

    /// Solves with `L` alone, for a target that is zero before `start`.
    fn forward(&self, start: usize, target: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solution = Vec::with_capacity(self.rows.len() - start);
        for (row, value) in self.rows[start..].iter().zip(target) {
            solution.push((value - dot(&solution, &row[start..])) / row[row.len() - 1]);
        }
        solution
    }
}

/// Over the length of the shorter vector.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
